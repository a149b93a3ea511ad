#include "library.h"

static void work(void)
{
    PROF_SCOPE("library");
    prof_mark("inside");
}

PROF_API const struct library test_library = {.work = work,
                                              .create = prof_session_create,
                                              .start = prof_session_start,
                                              .destroy = prof_session_destroy,
                                              .correlation_pop = prof_correlation_pop,
                                              .last_error = prof_last_error};
