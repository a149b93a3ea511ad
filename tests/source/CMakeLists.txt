prof_add_test_suite(source LABELS concurrent)

# The device is linked into one program, and is a library and a plug-in for another.
add_executable(source_linked programs/host.c programs/device.c)
target_compile_definitions(source_linked PRIVATE LINKS_DEVICE)
add_executable(source_host programs/host.c)
add_library(source_device MODULE programs/device.c)
foreach(target source_linked source_host source_device)
    target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
    target_link_libraries(${target} PRIVATE prof)
endforeach()

foreach(case linked plugin under_run plugin_under_run own_settings forks closed exits)
    prof_add_test(source.${case} LABELS source
        COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check.sh" ${case} $<TARGET_FILE:prof_cli>
            $<TARGET_FILE:source_linked> $<TARGET_FILE:source_host> $<TARGET_FILE:source_device>
        ENVIRONMENT "SANITIZE=${PROF_SANITIZE_FLAG}")
endforeach()
