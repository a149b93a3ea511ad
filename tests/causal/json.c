#include "json.h"

#include "support/process.h"

#include <stddef.h>

const char *ask(const char *store, const char *filter)
{
    struct outcome outcome =
        RUN("bash", "-c", "set -o pipefail; \"$0\" causal --format json \"$1\" | jq -cj \"$2\"",
            PROF_COMMAND, store, filter);
    assert_exit_status(outcome, 0);
    return outcome.out;
}

const char *causal_text(const char *store)
{
    struct outcome outcome =
        process_run(STRINGS(PROF_COMMAND, "causal", store), STRINGS("COLUMNS=400"));
    assert_exit_status(outcome, 0);
    return outcome.out;
}
