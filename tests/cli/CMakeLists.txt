# Each test runs the real command, on stores that it makes with the writer or with a session.
prof_add_test_suite(cli)
# A report of a long run has a second thread, and `prof top` reads while the run is written.
if(PROF_SANITIZE_FLAG MATCHES "thread")
    foreach(suite long_runs top)
        prof_add_test(cli.${suite} COMMAND test_cli --verbose --filter ${suite}/* LABELS concurrent)
        set_tests_properties(cli.${suite} PROPERTIES FAIL_REGULAR_EXPRESSION "Tested: 0 ")
    endforeach()
endif()

# functions.c makes samples of the test program itself, whose symbols the command then reads.
set(build_id 0123456789abcdef0123456789abcdef01234567)
set_source_files_properties(functions.c PROPERTIES
    COMPILE_OPTIONS -g
    COMPILE_DEFINITIONS
        "OWN_BUILD_ID=\"${build_id}\";PROF_HAVE_ELFUTILS=$<BOOL:${PROF_HAVE_ELFUTILS}>")
target_link_options(test_cli PRIVATE "LINKER:--build-id=0x${build_id}")
