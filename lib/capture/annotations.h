/* This copy's implementation of the annotations. */
#ifndef PROF_CAPTURE_ANNOTATIONS_H
#define PROF_CAPTURE_ANNOTATIONS_H

#include <prof/message.h>

void prof_local_begin_site(prof_inline_site *site);
void prof_local_begin(const char *name);
void prof_local_begin_with(const prof_annotation *annotation);
void prof_local_end(void);
void prof_local_end_outer(uint32_t inner);
void prof_local_add_arg(const prof_arg *arg);
void prof_local_mark_with(const prof_annotation *annotation);
void prof_local_counter(const char *name, double value);
void prof_local_message(const prof_transfer *transfer);
int prof_local_is_recording(void);
int prof_local_emit(const prof_record *record);
uint64_t prof_local_range_begin(const char *name, const char *category);
void prof_local_range_end(uint64_t range);
void prof_local_correlation_push(uint64_t id);
uint64_t prof_local_correlation_pop(void);
void prof_local_thread_name(const char *name);
void prof_local_metadata(const char *key, const char *value);

/* Tries to record a begin or end as the inline path does. */
static inline int prof_try_inline(uint64_t tag)
{
#ifdef PROF_INLINE_HAS_TICKS
    return prof_inline_put(tag);
#else
    (void)tag;
    return 0;
#endif
}

#endif
