if(NOT PROF_HAVE_MPI)
    prof_skip_test(mpi "prof was built without MPI")
    return()
endif()

set(languages C)
if(PROF_HAVE_FORTRAN)
    list(APPEND languages Fortran)
endif()
find_package(MPI QUIET COMPONENTS ${languages})

add_custom_target(mpi_programs)
add_dependencies(mpi_programs prof_cli)
if(TARGET example_halo)
    add_dependencies(mpi_programs example_halo)
endif()

# add_mpi_part(<PROGRAM|SHARED> <folder> <name> <source>... [LIBRARIES <library>...])
# Makes <folder>/<name> or <folder>/lib<name>.so. The target is mpi_<folder>_<name>.
function(add_mpi_part type folder name)
    cmake_parse_arguments(PARSE_ARGV 3 arg "" "" "LIBRARIES")
    set(target mpi_${folder}_${name})
    if(type STREQUAL "PROGRAM")
        add_executable(${target} ${arg_UNPARSED_ARGUMENTS})
    else()
        add_library(${target} SHARED ${arg_UNPARSED_ARGUMENTS})
    endif()
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name}
        RUNTIME_OUTPUT_DIRECTORY "$<1:${CMAKE_CURRENT_BINARY_DIR}/${folder}>"
        LIBRARY_OUTPUT_DIRECTORY "$<1:${CMAKE_CURRENT_BINARY_DIR}/${folder}>")
    target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
    target_link_libraries(${target} PRIVATE ${arg_LIBRARIES})
    add_dependencies(mpi_programs ${target})
endfunction()

add_library(mpi_session OBJECT programs/session.c)
target_link_libraries(mpi_session PUBLIC prof::mpi)
add_mpi_part(PROGRAM any dump programs/dump.c LIBRARIES prof)
add_mpi_part(PROGRAM any opener loading/opener.c LIBRARIES ${CMAKE_DL_LIBS})
add_mpi_part(PROGRAM any by_handle loading/by_handle.c LIBRARIES ${CMAKE_DL_LIBS})
add_mpi_part(SHARED any foreign_mpi loading/foreign_mpi.c)
add_mpi_part(SHARED any foreign_user loading/foreign_user.c LIBRARIES mpi_any_foreign_mpi)
add_mpi_part(PROGRAM any foreign loading/runner.c LIBRARIES mpi_any_foreign_user)

function(add_c_programs family)
    set(mpi mpi_${family}_library)
    add_library(${mpi} INTERFACE)
    target_include_directories(${mpi} SYSTEM INTERFACE ${PROF_MPI_${family}_HEADERS})
    target_compile_definitions(${mpi} INTERFACE ${PROF_MPI_${family}_DEFINITIONS})
    target_link_libraries(${mpi} INTERFACE ${PROF_MPI_${family}_LIBRARIES})

    set(scenarios mpi_${family}_scenarios)
    prof_glob(sources scenarios/*.c)
    add_library(${scenarios} OBJECT ${sources})
    target_link_libraries(${scenarios} PUBLIC ${mpi} pthread)

    add_mpi_part(PROGRAM ${family} plain LIBRARIES ${scenarios})
    add_mpi_part(PROGRAM ${family} linked programs/skew.c LIBRARIES ${scenarios} mpi_session)
    target_link_options(mpi_${family}_linked PRIVATE LINKER:--wrap=clock_gettime)
    add_mpi_part(PROGRAM ${family} own_wrappers loading/tool.c LIBRARIES ${scenarios} mpi_session)
    add_mpi_part(PROGRAM ${family} summary programs/summary.c LIBRARIES prof::mpi ${mpi})
    add_mpi_part(PROGRAM ${family} sessions programs/sessions.c LIBRARIES mpi_session ${mpi})

    add_mpi_part(SHARED ${family} tool loading/tool.c LIBRARIES ${mpi})
    add_mpi_part(SHARED ${family} extension loading/extension.c LIBRARIES ${mpi} ${CMAKE_DL_LIBS})
    add_mpi_part(SHARED ${family} global_object loading/global_object.c LIBRARIES ${mpi})
    add_mpi_part(PROGRAM ${family} constructed loading/runner.c
        LIBRARIES mpi_${family}_global_object)
endfunction()

function(add_fortran_programs family headers libraries)
    foreach(binding include module f08)
        string(TOUPPER ${binding} macro)
        set(objects mpi_${family}_${binding})
        add_library(${objects} OBJECT programs/bindings.F90)
        target_compile_definitions(${objects} PRIVATE BINDING_${macro})
        target_include_directories(${objects} PRIVATE ${headers})
        target_link_libraries(${objects} PUBLIC ${libraries})
        add_mpi_part(PROGRAM ${family} ${binding}_plain LIBRARIES ${objects})
        add_mpi_part(PROGRAM ${family} ${binding}_linked LIBRARIES ${objects} mpi_session)
        foreach(program ${objects}_plain ${objects}_linked)
            set_target_properties(${program} PROPERTIES LINKER_LANGUAGE Fortran)
            prof_link_fortran_program(${program})
        endforeach()
    endforeach()
    # mpif.h declares every constant of MPI.
    target_compile_options(mpi_${family}_include PRIVATE
        "$<$<Fortran_COMPILER_ID:GNU>:-Wno-unused-parameter>")
endfunction()

function(add_cases family launcher)
    foreach(case IN LISTS ARGN)
        prof_add_test(mpi.${family}.${case} TIMEOUT 60
            COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check.sh" ${family} ${case}
                "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}"
            ENVIRONMENT "MPIEXEC=${launcher}" "MPICC=${PROF_MPI_${family}_CC}"
                "CMAKE=${CMAKE_COMMAND}" "SANITIZE=${PROF_SANITIZE_FLAG}")
    endforeach()
endfunction()

list(GET PROF_MPI_FAMILIES 0 first)
foreach(family IN LISTS PROF_MPI_FAMILIES)
    add_c_programs(${family})
    if(family STREQUAL first)
        set(launcher "${MPIEXEC_EXECUTABLE}")
        if(MPI_Fortran_FOUND AND MPI_Fortran_HAVE_F08_MODULE)
            add_fortran_programs(${family} "" MPI::MPI_Fortran)
        endif()
        # These do not depend on the MPI, or use what is built for the first alone.
        add_cases(${family} "${launcher}" other_nodes foreign_mpi child_processes no_adapter filter
            script skew example python)
        set_property(TEST mpi.${family}.example APPEND PROPERTY LABELS example)
    else()
        string(REGEX REPLACE "mpicc([^/]*)$" "mpiexec\\1" launcher "${PROF_MPI_${family}_CC}")
        string(REGEX REPLACE "mpicc([^/]*)$" "mpifort\\1" mpifort "${PROF_MPI_${family}_CC}")
        prof_read_mpi_compiler("${mpifort}" headers libraries)
        # Its modules are for the compiler that built the first MPI's, as far as can be told.
        if(libraries AND MPI_Fortran_FOUND AND MPI_Fortran_HAVE_F08_MODULE)
            add_fortran_programs(${family} "${headers}" "${libraries}")
        endif()
    endif()
    add_cases(${family} "${launcher}" blocking requests collectives communicators one_sided threads
        version_4 sessions spawn errors freed_unseen fortran fortran_preloaded preloaded launched
        opened_later constructors by_handle other_tools init_unseen partial measured abort
        abort_preloaded summary report_together installed)
    # Installing writes a manifest into the build folder.
    set_tests_properties(mpi.${family}.installed PROPERTIES RESOURCE_LOCK package)
endforeach()
if(PROF_MPI_FAMILIES STREQUAL first)
    prof_skip_test(mpi.second_family "prof was built for one MPI only")
endif()
