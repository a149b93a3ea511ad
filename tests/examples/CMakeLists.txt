if(NOT PROF_BUILD_EXAMPLES)
    return()
endif()

foreach(example analysis callback_tool minimal plugin solver source write_read)
    prof_add_test(example.${example} LABELS example
        COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check.sh" ${example}
            "${PROJECT_BINARY_DIR}/examples/${example}" "${PROJECT_BINARY_DIR}/bin/prof")
endforeach()

# Not the solver: ThreadSanitizer cannot see the synchronization inside an OpenMP runtime.
set_property(TEST example.callback_tool example.plugin APPEND PROPERTY LABELS concurrent)
