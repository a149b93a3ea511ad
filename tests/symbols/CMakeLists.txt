prof_add_test_suite(symbols LIBRARIES prof_analysis
    DEFINITIONS PROF_HAVE_LIBIBERTY=${PROF_HAVE_LIBIBERTY})

if(NOT PROF_HAVE_ELFUTILS)
    prof_skip_test(symbols.files "needs elfutils")
    return()
endif()

add_executable(symbols_look_up programs/look_up.c)
prof_use_internals(symbols_look_up)
target_link_libraries(symbols_look_up PRIVATE prof)
prof_add_test(symbols.objects COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/objects.sh"
    $<TARGET_FILE:symbols_look_up>)

add_executable(symbols_list programs/list.c)
prof_use_internals(symbols_list)
target_link_libraries(symbols_list PRIVATE prof_analysis)

foreach(case statics clones lambdas gcc_openmp clang_openmp fortran rust mpi debuglink split_dwarf
        shared_dwarf mini_debug_info few_descriptors dwarf_package damaged_dwarf no_proof)
    prof_add_test(symbols.${case} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/files.sh" ${case}
        $<TARGET_FILE:symbols_list> "${PROJECT_BINARY_DIR}"
        ENVIRONMENT "HAVE_LIBIBERTY=${PROF_HAVE_LIBIBERTY}")
endforeach()

if(NOT PROF_HAVE_SAMPLING)
    prof_skip_test(symbols.runs "needs CPU sampling")
    return()
endif()
add_executable(symbols_linked programs/subject.c)
target_compile_definitions(symbols_linked PRIVATE LINKED)
target_compile_options(symbols_linked PRIVATE -fno-optimize-sibling-calls)
target_link_libraries(symbols_linked PRIVATE prof)
foreach(case rebuilt perf_map deleted deleted_unprivileged deleted_linked saved)
    prof_add_test(symbols.${case} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/runs.sh" ${case}
        "${PROJECT_BINARY_DIR}" $<TARGET_FILE:symbols_linked>
        ENVIRONMENT "CC=${CMAKE_C_COMPILER}" "SANITIZE=${PROF_SANITIZE_FLAG}")
endforeach()
