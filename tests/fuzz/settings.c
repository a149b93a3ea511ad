/* Any settings text is either refused with a message, or gives values within their limits. */
#include "session/settings/settings.h"
#include "base/sync.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool are_within_limits(const struct prof_settings *settings)
{
    uint64_t budget = prof_own_setting(settings, PROF_SETTING_DISK_BUDGET);
    return prof_own_setting(settings, PROF_SETTING_FLUSH_INTERVAL) >= PROF_MILLISECOND &&
           prof_own_setting(settings, PROF_SETTING_TIMEOUT) >= PROF_MILLISECOND &&
           prof_own_setting(settings, PROF_SETTING_STORE_POLICY) <= PROF_POLICY_DROP &&
           prof_own_setting(settings, PROF_SETTING_STORE_LAYOUT) <= PROF_LAYOUT_LOG &&
           (!budget || budget >= PROF_SMALLEST_BUDGET);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = size ? strndup((const char *)data, size) : NULL;
    prof_session_opts opts = {.size = sizeof opts, .store = "unused", .settings = text};
    struct prof_settings settings;
    int error = prof_settings_resolve(&opts, &settings);
    if (error ? !*prof_last_error() : !are_within_limits(&settings))
        abort();
    prof_settings_free(&settings);
    free(text);
    return 0;
}
