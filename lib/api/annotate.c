/* The public annotations. In a copy that is not the recorder, the flag stays set and the thread has
 * no ring, so that every annotation ends up here and is passed on. */
#include "api/recorder.h"

#include "capture/annotations.h"

#include <stdbool.h>

static bool is_enabled(void)
{
    return __atomic_load_n(&prof_inline_enabled, __ATOMIC_RELAXED);
}

void prof_inline_begin_slow(prof_inline_site *site)
{
    if (is_enabled())
        prof_recorder()->begin_site(site);
}

void prof_inline_end_slow(void)
{
    if (is_enabled())
        prof_recorder()->end();
}

/* Out of line, so that the callers set up no stack frame before they test the flag. */
__attribute__((noinline)) static void begin_named(const char *name)
{
    prof_recorder()->begin(name);
}

__attribute__((noinline)) static void end_innermost(void)
{
    if (!prof_try_inline(PROF_INLINE_END_TAG))
        prof_recorder()->end();
}

void prof_begin(const char *name)
{
    if (is_enabled())
        begin_named(name);
}

void prof_begin_with(const prof_annotation *annotation)
{
    if (is_enabled())
        prof_recorder()->begin_with(annotation);
}

void prof_end(void)
{
    if (is_enabled())
        end_innermost();
}

void prof_end_outer(uint32_t inner)
{
    if (!is_enabled())
        return;
    const struct prof_recorder *recorder = prof_recorder();
    if (inner && PROF_RECORDER_HAS(recorder, end_outer))
        recorder->end_outer(inner);
    else
        end_innermost();
}

void prof_arg_int(const char *key, int64_t value)
{
    if (is_enabled())
        prof_recorder()->add_arg(&(prof_arg){key, PROF_ARG_INT, {.i = value}});
}

void prof_arg_uint(const char *key, uint64_t value)
{
    if (is_enabled())
        prof_recorder()->add_arg(&(prof_arg){key, PROF_ARG_UINT, {.u = value}});
}

void prof_arg_double(const char *key, double value)
{
    if (is_enabled())
        prof_recorder()->add_arg(&(prof_arg){key, PROF_ARG_DOUBLE, {.d = value}});
}

void prof_arg_string(const char *key, const char *value)
{
    if (is_enabled())
        prof_recorder()->add_arg(&(prof_arg){key, PROF_ARG_STRING, {.s = value}});
}

void prof_mark(const char *name)
{
    if (is_enabled())
        prof_recorder()->mark_with(
            &(prof_annotation){.size = sizeof(prof_annotation), .name = name});
}

void prof_mark_with(const prof_annotation *annotation)
{
    if (is_enabled())
        prof_recorder()->mark_with(annotation);
}

void prof_counter(const char *name, double value)
{
    if (is_enabled())
        prof_recorder()->counter(name, value);
}

void prof_message(const prof_transfer *transfer)
{
    if (is_enabled())
        prof_recorder()->message(transfer);
}

int prof_is_recording(void)
{
    return is_enabled() && prof_recorder()->is_recording();
}

int prof_emit(const prof_record *record)
{
    return prof_recorder()->emit(record);
}

uint64_t prof_range_begin(const char *name, const char *category)
{
    return is_enabled() ? prof_recorder()->range_begin(name, category) : 0;
}

void prof_range_end(uint64_t range)
{
    if (range)
        prof_recorder()->range_end(range);
}

void prof_correlation_push(uint64_t id)
{
    prof_recorder()->correlation_push(id);
}

uint64_t prof_correlation_pop(void)
{
    return prof_recorder()->correlation_pop();
}

void prof_thread_name(const char *name)
{
    prof_recorder()->thread_name(name);
}

void prof_metadata(const char *key, const char *value)
{
    prof_recorder()->metadata(key, value);
}
