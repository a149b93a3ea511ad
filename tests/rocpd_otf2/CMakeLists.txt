# The real command exports stores made with the writer, and sqlite3 and otf2-print read the result.
prof_add_test_suite(rocpd_otf2
    DEFINITIONS PROF_HAVE_ROCPD=${PROF_HAVE_ROCPD} PROF_HAVE_OTF2=${PROF_HAVE_OTF2})
