# The core of the suites, for a cross build: what an emulator of user code can run, and quickly.
if(NOT CMAKE_CROSSCOMPILING OR NOT CMAKE_CROSSCOMPILING_EMULATOR)
    return()
endif()
add_custom_target(emulated_tests)

# add_emulated(<program> <Criterion suite>...)
function(add_emulated program)
    list(JOIN ARGN "|" suites)
    add_dependencies(emulated_tests test_${program})
    prof_add_test(emulated.${program} LABELS emulated
        COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:test_${program}> --verbose
            --filter "@(${suites})/*")
    set_tests_properties(emulated.${program} PROPERTIES FAIL_REGULAR_EXPRESSION "Tested: 0 ")
endfunction()

add_emulated(api annotations flush format_1 reader regions round_trip timestamps writer)
add_emulated(cli check long_runs report)
add_emulated(unit checksum column lmdb_tree)
