if(NOT PROF_BUILD_FUZZERS)
    return()
endif()
if(NOT CMAKE_C_COMPILER_ID MATCHES "Clang")
    message(FATAL_ERROR "PROF_BUILD_FUZZERS needs Clang: configure a new folder with CC=clang.")
endif()

# Tracing coverage would make every other test several times slower, so the code that parses input
# is compiled again for the fuzzers. Its objects take the place of those in libprof.a.
get_target_property(sources prof SOURCES)
list(FILTER sources INCLUDE REGEX
    "^(model/|store/(format|read)/|session/settings/|base/(bytes|text))")
list(TRANSFORM sources PREPEND "${PROJECT_SOURCE_DIR}/lib/")
add_library(fuzzed_code OBJECT ${sources})
target_compile_definitions(fuzzed_code PRIVATE $<TARGET_PROPERTY:prof,COMPILE_DEFINITIONS>)
target_include_directories(fuzzed_code PRIVATE $<TARGET_PROPERTY:prof,INCLUDE_DIRECTORIES>)
target_compile_options(fuzzed_code PUBLIC -fsanitize=fuzzer-no-link)
prof_optimize_in_quick_build(fuzzed_code)

add_library(fuzz_specimen STATIC specimen.c)
prof_use_internals(fuzz_specimen)
target_link_libraries(fuzz_specimen PUBLIC prof_test_support)

# add_fuzzer(<name> <seconds> <libFuzzer option>...)
function(add_fuzzer name seconds)
    add_executable(fuzz_${name} ${name}.c)
    prof_use_internals(fuzz_${name})
    target_link_libraries(fuzz_${name} PRIVATE fuzzed_code fuzz_specimen)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    prof_add_test(fuzz.${name} LABELS fuzz
        COMMAND fuzz_${name} -seed=1 -max_total_time=${seconds} -timeout=20 -verbosity=0
            -print_final_stats=1 ${ARGN})
endfunction()

add_fuzzer(chunk 20 -max_len=2048)
add_fuzzer(settings 20 -max_len=256 "-dict=${CMAKE_CURRENT_SOURCE_DIR}/settings.dict")
add_fuzzer(recovery 10 -max_len=100 -len_control=0)
if(PROF_HAVE_LMDB)
    find_package(LMDB REQUIRED QUIET)
    add_fuzzer(lmdb_tree 10 -max_len=100 -len_control=0)
    target_link_libraries(fuzz_lmdb_tree PRIVATE LMDB::LMDB)
else()
    prof_skip_test(fuzz.lmdb_tree "built without LMDB")
endif()
