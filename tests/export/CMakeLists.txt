# The real command exports stores made with the writer, and protoc, jq and sqlite3 read the result.
prof_add_test_suite(export LIBRARIES prof_analysis)

# samples.c makes samples of the test program itself, whose symbols the command then reads.
set(build_id 89abcdef0123456789abcdef0123456789abcdef)
set_source_files_properties(samples.c PROPERTIES
    COMPILE_OPTIONS -g
    COMPILE_DEFINITIONS
        "OWN_BUILD_ID=\"${build_id}\";PROF_HAVE_ELFUTILS=$<BOOL:${PROF_HAVE_ELFUTILS}>")
target_link_options(test_export PRIVATE "LINKER:--build-id=0x${build_id}")
