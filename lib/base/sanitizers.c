#include "base/sanitizers.h"

#include "base/sync.h"

#include <string.h>

typedef void annotation(const char *file, int line);

/* Either of the first pair covers reads and writes alike. */
annotation prof_tsan_ignore_accesses PROF_OF_SANITIZER("AnnotateIgnoreWritesBegin");
annotation prof_tsan_heed_accesses PROF_OF_SANITIZER("AnnotateIgnoreWritesEnd");
annotation prof_tsan_ignore_locks PROF_OF_SANITIZER("AnnotateIgnoreSyncBegin");
annotation prof_tsan_heed_locks PROF_OF_SANITIZER("AnnotateIgnoreSyncEnd");
void prof_msan_ignore_calls(void) PROF_OF_SANITIZER("__msan_scoped_disable_interceptor_checks");
void prof_msan_heed_calls(void) PROF_OF_SANITIZER("__msan_scoped_enable_interceptor_checks");
void prof_msan_unpoison_arguments(size_t count) PROF_OF_SANITIZER("__msan_unpoison_param");

enum {
    /* Of any function of the host's that prof calls. */
    MOST_ARGUMENTS = 4
};

static PROF_THREAD_LOCAL struct prof_sanitizer_scopes current;

static void annotate(annotation *function)
{
    if (prof_has_thread_sanitizer() && function)
        function(__FILE__, __LINE__);
}

static void set_scopes(struct prof_sanitizer_scopes wanted)
{
    struct prof_sanitizer_scopes before = current;
    current = wanted;
    if (!before.unordered != !wanted.unordered)
        annotate(wanted.unordered ? prof_tsan_ignore_locks : prof_tsan_heed_locks);
    if (!before.all == !wanted.all)
        return;
    annotate(wanted.all ? prof_tsan_ignore_accesses : prof_tsan_heed_accesses);
    if (prof_msan_ignore_calls)
        (wanted.all ? prof_msan_ignore_calls : prof_msan_heed_calls)();
}

void prof_sanitizer_change_scopes(int all, int unordered)
{
    set_scopes((struct prof_sanitizer_scopes){(unsigned short)(current.all + all),
                                              (unsigned short)(current.unordered + unordered)});
}

struct prof_sanitizer_scopes prof_sanitizer_suspend(void)
{
    struct prof_sanitizer_scopes scopes = current;
    set_scopes((struct prof_sanitizer_scopes){0});
    /* An instrumented caller would have said that it passes values that are written. */
    if (prof_msan_unpoison_arguments)
        prof_msan_unpoison_arguments(MOST_ARGUMENTS);
    return scopes;
}

void prof_sanitizer_resume(struct prof_sanitizer_scopes scopes)
{
    set_scopes(scopes);
}

void prof_sanitizer_abandon_scopes(void)
{
    current = (struct prof_sanitizer_scopes){0};
}

void prof_sanitizer_publish_text(const char *text)
{
    if (!prof_has_memory_sanitizer() || !text)
        return;
    prof_sanitizer_enter();
    prof_msan_unpoison(text, strlen(text) + 1);
    prof_sanitizer_leave();
}
