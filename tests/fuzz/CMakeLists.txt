if(NOT PROF_BUILD_FUZZERS)
    return()
endif()

function(add_fuzzer name)
    add_executable(fuzz_${name} ${name}.c)
    prof_use_internals(fuzz_${name})
    target_link_libraries(fuzz_${name} PRIVATE prof)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    prof_add_test(fuzz.${name} LABELS fuzz
        COMMAND fuzz_${name} -seed=1 -max_total_time=20 -timeout=20 -verbosity=0
            -print_final_stats=1 ${ARGN})
endfunction()

add_fuzzer(chunk -max_len=2048)
add_fuzzer(settings -max_len=256 "-dict=${CMAKE_CURRENT_SOURCE_DIR}/settings.dict")
