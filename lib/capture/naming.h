/* Interning for recording threads: what had to be cut is counted, and what is returned is safe to
 * put in a ring. `thread` may be NULL. */
#ifndef PROF_CAPTURE_NAMING_H
#define PROF_CAPTURE_NAMING_H

#include "capture/thread.h"

static inline const char *prof_name_or_null(const char *name)
{
    return name ? name : "(null)";
}

/* Makes all names so far known to whoever reads rings without this process. */
void prof_capture_publish_names(void);

const char *prof_capture_name(struct prof_thread *thread, const char *text);

/* `given` has the caller's own strings. */
uint32_t prof_capture_site(struct prof_thread *thread, const struct prof_site *given);

/* What an event at that site is counted as if it is dropped. */
struct prof_loss_key prof_site_loss_key(uint32_t site, uint8_t kind);

void prof_count_truncation(struct prof_thread *thread);

#endif
