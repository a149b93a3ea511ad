# Finds the MPIs that the adapter is built for: the one that FindMPI chooses, and one of the other
# family.
#
# prof_find_mpi_families() sets, for every folder configured afterwards:
#   PROF_MPI_FAMILIES         openmpi, mpich or other; FindMPI's comes first
#   PROF_MPI_<family>_CC      its mpicc
#   PROF_MPI_<family>_HEADERS, _DEFINITIONS, _LIBRARIES

# prof_mpi_family_of(<result> <include folders> <definitions>)
# Sets <result> to the family of that mpi.h, or to nothing if it is not of MPI 3.1 or later.
function(prof_mpi_family_of result headers definitions)
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/mpi_family")
    file(WRITE "${folder}/family.c" [[
#include <mpi.h>
_Static_assert(MPI_VERSION * 100 + MPI_SUBVERSION >= 301, "too old");
#if defined(OPEN_MPI)
const char family[] = "prof-family:openmpi";
#elif defined(MPICH) && !defined(MPI_ABI)
const char family[] = "prof-family:mpich";
#else
const char family[] = "prof-family:other";
#endif
]])
    set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
    list(TRANSFORM headers PREPEND "-isystem")
    list(TRANSFORM definitions PREPEND "-D")
    try_compile(prof_mpi_compiles "${folder}" "${folder}/family.c"
        COMPILE_DEFINITIONS ${headers} ${definitions} -fno-lto COPY_FILE "${folder}/family.a")
    set(family)
    if(prof_mpi_compiles)
        file(STRINGS "${folder}/family.a" family REGEX "prof-family:" LIMIT_COUNT 1)
        string(REGEX REPLACE ".*prof-family:([a-z]+).*" "\\1" family "${family}")
    endif()
    unset(prof_mpi_compiles CACHE)
    set(${result} "${family}" PARENT_SCOPE)
endfunction()

function(prof_keep_mpi_family family compiler headers definitions libraries)
    set(PROF_MPI_FAMILIES ${PROF_MPI_FAMILIES} ${family} CACHE INTERNAL "")
    set(PROF_MPI_${family}_CC "${compiler}" CACHE INTERNAL "")
    set(PROF_MPI_${family}_HEADERS "${headers}" CACHE INTERNAL "")
    set(PROF_MPI_${family}_DEFINITIONS "${definitions}" CACHE INTERNAL "")
    set(PROF_MPI_${family}_LIBRARIES "${libraries}" CACHE INTERNAL "")
endfunction()

# prof_read_mpi_compiler(<wrapper> <headers result> <libraries result>)
# FindMPI can hold only one MPI. The wrappers of both families print their command for -show.
function(prof_read_mpi_compiler compiler headers_result libraries_result)
    execute_process(COMMAND "${compiler}" -show OUTPUT_VARIABLE command ERROR_QUIET)
    separate_arguments(words UNIX_COMMAND "${command}")
    set(headers)
    set(folders)
    set(libraries)
    foreach(word IN LISTS words)
        if(word MATCHES "^-I(.+)")
            list(APPEND headers "${CMAKE_MATCH_1}")
        elseif(word MATCHES "^-L(.+)")
            list(APPEND folders "${CMAKE_MATCH_1}")
        elseif(word MATCHES "^-l(.+)")
            find_library(prof_mpi_library "${CMAKE_MATCH_1}" HINTS ${folders})
            if(prof_mpi_library)
                list(APPEND libraries "${prof_mpi_library}")
            endif()
            unset(prof_mpi_library CACHE)
        endif()
    endforeach()
    set(${headers_result} "${headers}" PARENT_SCOPE)
    set(${libraries_result} "${libraries}" PARENT_SCOPE)
endfunction()

function(prof_find_mpi_families)
    set(PROF_MPI_FAMILIES "" CACHE INTERNAL "")
    prof_mpi_family_of(first "${MPI_C_INCLUDE_DIRS}" "${MPI_C_COMPILE_DEFINITIONS}")
    if(NOT first)
        message(FATAL_ERROR "The mpi.h that FindMPI chose does not compile. Set MPI_C_COMPILER to "
            "another MPI's mpicc, or PROF_WITH_MPI to OFF.")
    endif()
    prof_keep_mpi_family(${first} "${MPI_C_COMPILER}" "${MPI_C_INCLUDE_DIRS}"
        "${MPI_C_COMPILE_DEFINITIONS}" "${MPI_C_LIBRARIES}")

    set(PROF_SECOND_MPI_C_COMPILER AUTO CACHE STRING
        "The mpicc of a second MPI that the adapter serves (AUTO, OFF or a path)")
    set(compiler "${PROF_SECOND_MPI_C_COMPILER}")
    if(compiler STREQUAL "AUTO")
        set(names mpicc.openmpi mpicc.mpich)
        list(REMOVE_ITEM names mpicc.${first})
        find_program(prof_second_mpicc NAMES ${names})
        set(compiler "${prof_second_mpicc}")
        unset(prof_second_mpicc CACHE)
    endif()
    if(NOT compiler)
        return()
    endif()
    prof_read_mpi_compiler("${compiler}" headers libraries)
    prof_mpi_family_of(second "${headers}" "")
    if(libraries AND second MATCHES "^(openmpi|mpich)$" AND NOT second STREQUAL first)
        prof_keep_mpi_family(${second} "${compiler}" "${headers}" "" "${libraries}")
    elseif(NOT PROF_SECOND_MPI_C_COMPILER STREQUAL "AUTO")
        message(FATAL_ERROR "PROF_SECOND_MPI_C_COMPILER is \"${compiler}\", but must be the mpicc "
            "of Open MPI or MPICH, and of another family than MPI_C_COMPILER (${first}).")
    endif()
endfunction()

# prof_use_mpi_headers(<target> <family>)
function(prof_use_mpi_headers target family)
    target_include_directories(${target} SYSTEM PRIVATE ${PROF_MPI_${family}_HEADERS})
    target_compile_definitions(${target} PRIVATE ${PROF_MPI_${family}_DEFINITIONS})
endfunction()

# prof_use_mpi(<target> <family>)
function(prof_use_mpi target family)
    prof_use_mpi_headers(${target} ${family})
    target_link_libraries(${target} PRIVATE ${PROF_MPI_${family}_LIBRARIES})
endfunction()
