prof_option(PROF_WITH_MPI "Build the MPI adapter" AUTO)
if(PROF_WITH_MPI)
    find_package(MPI 3.1 QUIET COMPONENTS C)
endif()
prof_feature(PROF_WITH_MPI PROF_HAVE_MPI "MPI" WHEN MPI_C_FOUND NEEDS "libopenmpi-dev, or any MPI 3.1")
if(NOT PROF_HAVE_MPI)
    return()
endif()

include(ProfMpi)
prof_find_mpi_families()
list(JOIN PROF_MPI_FAMILIES ", " families)
prof_summarize("MPI families" "${families}")

set(objects)
function(add_objects target)
    add_library(${target} OBJECT ${ARGN})
    target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/include")
    prof_use_internals(${target})
    set(objects ${objects} $<TARGET_OBJECTS:${target}> PARENT_SCOPE)
endfunction()

# See adapter.h for what is compiled more than once, and why.
prof_glob(counted calls/counted/*.c)
prof_glob(per_family calls/*.c clocks/*.c state/*.c summary/reduction.c)
set(family_list)
foreach(family IN LISTS PROF_MPI_FAMILIES)
    add_objects(prof_mpi_${family} ${per_family} ${counted})
    add_objects(prof_mpi_${family}_large ${counted})
    target_compile_definitions(prof_mpi_${family}_large PRIVATE PROF_MPI_LARGE_COUNTS)
    foreach(target prof_mpi_${family} prof_mpi_${family}_large)
        target_compile_definitions(${target} PRIVATE PROF_MPI_FAMILY=${family})
        prof_use_mpi_headers(${target} ${family})
    endforeach()
    string(APPEND family_list " X(${family})")
endforeach()

prof_glob(shared entry/*.c summary/*.c)
list(REMOVE_ITEM shared ${per_family})
add_objects(prof_mpi_shared ${shared})
file(GENERATE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/mpi_families.h"
    CONTENT "#define PROF_MPI_FAMILIES(X)${family_list}\n")
target_include_directories(prof_mpi_shared PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

prof_add_adapter_module(mpi ${objects})

# An MPI of neither family is known by its library's path. Its mpi.h may refer to symbols there,
# which cannot be left undefined.
if("other" IN_LIST PROF_MPI_FAMILIES)
    list(APPEND MPI_C_LIBRARIES libmpi.so) # for a compiler that links MPI by itself
    list(GET MPI_C_LIBRARIES 0 library)
    target_compile_definitions(prof_mpi_other PRIVATE PROF_MPI_LIBRARY="${library}")
    target_link_libraries(prof_mpi_module PRIVATE ${PROF_MPI_other_LIBRARIES})
    target_link_options(prof_mpi_module PRIVATE LINKER:--as-needed)
endif()

# MPI's own flags are left to mpicc, or to find_package(MPI) for the program's language. The
# entry points may define all that a program calls in MPI's library, which must stay all the same.
prof_add_adapter_library(mpi DESCRIPTION "prof's MPI adapter; link with mpicc or its like"
    SOURCES linked.c ${objects}
    LINK_OPTIONS "-Wl,--undefined=prof_mpi_stand_ins,--no-as-needed")
