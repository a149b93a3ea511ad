if(NOT PROF_HAVE_ROCTX)
    prof_skip_test(roctx "built without the ROCTx library")
    return()
endif()

prof_add_test_suite(roctx
    SOURCES api.c
    LIBRARIES prof::roctx LABELS concurrent)

if(NOT TARGET example_roctx OR PROF_SANITIZE_FLAG)
    prof_skip_test(example.roctx "needs the examples, and a build without sanitizers to preload")
    return()
endif()

# The example again, linked with a library that has versioned symbols, as AMD's has.
add_library(roctx_vendor SHARED programs/vendor.c)
target_include_directories(roctx_vendor PUBLIC
    "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/include/prof/roctx")
target_link_options(roctx_vendor PRIVATE
    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/programs/vendor.map")
add_executable(roctx_with_vendor "${PROJECT_SOURCE_DIR}/examples/roctx/roctx.c")
target_link_libraries(roctx_with_vendor PRIVATE roctx_vendor)
prof_add_test(example.roctx LABELS example
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/example.sh" $<TARGET_FILE:example_roctx>
        $<TARGET_FILE:roctx_with_vendor> $<TARGET_FILE:prof_cli>)
