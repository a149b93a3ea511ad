if(PROF_SANITIZE_FLAG MATCHES "thread")
    set(definitions UNDER_THREAD_SANITIZER)
endif()
prof_add_test_suite(causal LIBRARIES prof_analysis prof::wrap DEFINITIONS ${definitions}
    LABELS concurrent)

add_executable(causal_disabled programs/disabled.c)
target_include_directories(causal_disabled PRIVATE "${PROJECT_SOURCE_DIR}/include")
prof_add_test(causal.disabled COMMAND causal_disabled)

function(add_program_test name target)
    prof_add_test(causal.${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/programs.sh" ${name}
        "${PROJECT_BINARY_DIR}/bin/prof" $<TARGET_FILE:${target}>)
endfunction()

add_executable(causal_unmodified programs/unmodified.c)
target_compile_definitions(causal_unmodified PRIVATE _GNU_SOURCE)
target_compile_options(causal_unmodified PRIVATE -g)
target_link_libraries(causal_unmodified PRIVATE pthread)
foreach(name functions lines)
    if(PROF_SANITIZE_FLAG)
        prof_skip_test(causal.${name} "prof run starts no session in a sanitized program")
    else()
        add_program_test(${name} causal_unmodified)
    endif()
endforeach()

add_executable(causal_unwrapped "${PROJECT_SOURCE_DIR}/examples/causal/causal.c")
target_link_libraries(causal_unwrapped PRIVATE prof)
add_program_test(unwrapped causal_unwrapped)
if(PROF_BUILD_EXAMPLES)
    add_program_test(example example_causal)
endif()
