add_library(counters_test_plugin MODULE programs/plugin.c)
target_link_libraries(counters_test_plugin PRIVATE prof)
add_executable(counters_test_ending programs/ending.c)
target_link_libraries(counters_test_ending PRIVATE prof)

set(thread_sanitized 0)
if(PROF_SANITIZE_FLAG MATCHES "thread")
    set(thread_sanitized 1)
endif()
prof_add_test_suite(counters LABELS concurrent DEPENDS counters_test_plugin counters_test_ending
    DEFINITIONS PROVIDER_PLUGIN="$<TARGET_FILE:counters_test_plugin>"
        ENDING_PROGRAM="$<TARGET_FILE:counters_test_ending>" THREAD_SANITIZED=${thread_sanitized})

# A suite of its own, since it has to start inside a user namespace.
prof_glob(sources devices/*.c)
add_executable(test_counter_devices ${sources} series.c)
prof_use_internals(test_counter_devices)
target_compile_definitions(test_counter_devices PRIVATE PROF_HAVE_PCIACCESS=${PROF_HAVE_PCIACCESS})
target_link_libraries(test_counter_devices PRIVATE prof_test_runner)
add_dependencies(test_counter_devices prof_cli)
prof_add_test(counter_devices LABELS suite
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/devices/in_namespace.sh"
        $<TARGET_FILE:test_counter_devices> --verbose)

if(PROF_BUILD_EXAMPLES)
    prof_add_test(example.counter_provider LABELS example
        COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/example.sh"
            "${PROJECT_BINARY_DIR}/examples/counter_provider/counter_provider"
            "${PROJECT_BINARY_DIR}/bin/prof")
endif()
