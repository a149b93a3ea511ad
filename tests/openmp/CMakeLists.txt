if(NOT PROF_HAVE_OMPT OR NOT TARGET openmp_with_ompt)
    prof_skip_test(openmp "needs the OpenMP adapter and libomp-dev")
    return()
endif()
if(PROF_SANITIZE_FLAG MATCHES "thread")
    prof_skip_test(openmp "ThreadSanitizer cannot see the synchronization in the runtime")
    return()
endif()

add_executable(openmp_linked programs/scenarios.c)
target_compile_options(openmp_linked PRIVATE -g)
target_link_libraries(openmp_linked PRIVATE prof::ompt openmp_with_ompt)

add_executable(openmp_older_runtime programs/older_runtime.c)
set_target_properties(openmp_older_runtime PROPERTIES ENABLE_EXPORTS ON)
target_link_libraries(openmp_older_runtime PRIVATE prof::ompt)

set(example "")
if(TARGET example_openmp)
    set(example $<TARGET_FILE:example_openmp>)
endif()
foreach(case linked clang gcc gfortran libgomp names loading example target older_targets)
    prof_add_test(openmp.${case}
        COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check.sh" ${case} "${PROJECT_SOURCE_DIR}"
            "${PROJECT_BINARY_DIR}"
        ENVIRONMENT "LINKED=$<TARGET_FILE:openmp_linked>" "EXAMPLE=${example}"
            "OLDER_RUNTIME=$<TARGET_FILE:openmp_older_runtime>"
            "LIBOMP=${PROF_LIBOMP}" "SANITIZE=${PROF_SANITIZE_FLAG}"
            "HAVE_ELFUTILS=${PROF_HAVE_ELFUTILS}")
endforeach()

# Gives clang-tidy the flags for these files.
add_library(openmp_constructor OBJECT programs/constructor.c programs/targets.c)
target_link_libraries(openmp_constructor PRIVATE openmp_with_ompt)
