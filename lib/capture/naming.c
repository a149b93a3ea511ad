#include "capture/naming.h"

#include "capture/client.h"
#include "capture/consumer.h"
#include "capture/ring.h"

#include <prof/record.h>

void prof_count_truncation(struct prof_thread *thread)
{
    prof_ring_count(thread, (struct prof_loss_key){.cause = PROF_LOSS_TRUNCATED});
}

void prof_capture_publish_names(void)
{
    /* The flag is set under the tables' locks, so a name added without seeing it is one that
     * prof_crash_safe_begin() journals itself. */
    if (atomic_load(&prof_capture.journals_names))
        prof_consumer()->journal_names();
    prof_client_send_names();
}

/* Names are published also if they existed already, since the thread that added one may not have
 * published it yet. */
static void finish(struct prof_thread *thread, bool altered)
{
    if (altered)
        prof_count_truncation(thread);
    prof_capture_publish_names();
}

const char *prof_capture_name(struct prof_thread *thread, const char *text)
{
    bool altered = false;
    const char *name = prof_names_add(&prof_process_names, text, &altered);
    finish(thread, altered);
    return name;
}

uint32_t prof_capture_site(struct prof_thread *thread, const struct prof_site *given)
{
    uint32_t id = thread ? prof_site_cache_find(&thread->site_cache, given) : 0;
    if (id)
        return id;
    struct prof_names *names = &prof_process_names;
    bool altered = false;
    struct prof_site site = {.line = given->line};
    site.name = prof_names_add(names, given->name, &altered);
    site.category = prof_names_add(names, given->category, &altered);
    site.file = prof_names_add(names, given->file, &altered);
    id = prof_names_add_site(names, &site, &altered);
    finish(thread, altered);
    if (thread)
        prof_site_cache_keep(&thread->site_cache, names, given, id);
    return id;
}

struct prof_loss_key prof_site_loss_key(uint32_t site, uint8_t kind)
{
    const char *category = prof_site_by_id(&prof_process_names, site)->category;
    return (struct prof_loss_key){.category = prof_name_id(category), .kind = kind};
}
