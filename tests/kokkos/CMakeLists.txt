if(NOT PROF_HAVE_KOKKOS OR NOT TARGET kokkos_runtime)
    prof_skip_test(kokkos "needs the Kokkos connector and libtrilinos-kokkos-dev")
    return()
endif()

add_library(kokkos_workload STATIC workload.cpp)
target_link_libraries(kokkos_workload PRIVATE kokkos_runtime)
target_compile_definitions(kokkos_workload PRIVATE CONNECTOR="$<TARGET_FILE:prof_kokkos_module>")
add_dependencies(kokkos_workload prof_kokkos_module)

prof_add_test_suite(kokkos
    SOURCES connector.c
    LIBRARIES kokkos_workload)

if(TARGET cuda_simulated)
    get_target_property(device_folder cuda_simulated LIBRARY_OUTPUT_DIRECTORY)
    prof_add_test_suite(kokkos_gpu SOURCES gpu.c ../cuda/simulated/work.c
        LIBRARIES kokkos_workload cuda_test_support cuda_simulated
        ENVIRONMENT "LD_LIBRARY_PATH=${device_folder}")
else()
    prof_skip_test(kokkos_gpu "built without the CUDA source")
endif()

if(TARGET example_kokkos AND NOT PROF_SANITIZE_FLAG)
    prof_add_test(example.kokkos LABELS example
        COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/example.sh" $<TARGET_FILE:example_kokkos>
            $<TARGET_FILE:prof_cli>)
else()
    prof_skip_test(example.kokkos "needs the examples, and a build without sanitizers to preload")
endif()
