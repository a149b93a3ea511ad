# The same tests, with pthread_create() wrapped and with threads that must be found by looking.
set(sources threads.c ../sampling/samples.c)
prof_add_test_suite(threads SOURCES ${sources} LIBRARIES prof::wrap prof_analysis
    DEFINITIONS IS_WRAPPED=1 LABELS concurrent)
prof_add_test_suite(threads_unwrapped SOURCES ${sources} LIBRARIES prof_analysis
    DEFINITIONS IS_WRAPPED=0 LABELS concurrent)
