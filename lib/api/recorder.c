#include "api/recorder.h"

#include "base/error.h"
#include "base/isolation.h"
#include "base/module.h"
#include "capture/annotations.h"
#include "model/schema.h"
#include "session/inside.h"
#include "session/process.h"
#include "session/registered.h"
#include "session/session.h"
#include "session/sinks/callback_thread.h"
#include "session/tools/tools.h"
#include "sources/registry.h"
#include "store/read/reader.h"
#include "store/write/writer.h"

#include <link.h>
#include <string.h>

/* Gives the lower layers what they need of the higher ones, so that none names a symbol of those.
 */
static void join_layers(void)
{
    prof_sources_set(prof_built_in_sources);
    atomic_store(&prof_capture.consumer, &prof_session_consumer);
}

/* A copy of release 0.1.0 does not call join_layers(), and its constructors may run before ours. */
static int create_session(const prof_session_opts *opts, prof_session **session)
{
    join_layers();
    return prof_local_session_create(opts, session);
}

static const void *source_api(const char *name)
{
    for (const struct prof_source *const *source = prof_built_in_sources; *source; source++)
        if (strcmp((*source)->name, name) == 0)
            return (*source)->api;
    return NULL;
}

__attribute__((used, visibility("hidden"))) const struct prof_recorder prof_own_recorder = {
    .size = sizeof prof_own_recorder,
    .version = PROF_VERSION,
    .last_error = prof_local_last_error,
    .set_error = prof_set_error,
    .set_logger = prof_local_set_logger,
    .kind_schema = prof_local_kind_schema,
    .begin_site = prof_local_begin_site,
    .begin = prof_local_begin,
    .begin_with = prof_local_begin_with,
    .end = prof_local_end,
    .end_outer = prof_local_end_outer,
    .add_arg = prof_local_add_arg,
    .mark_with = prof_local_mark_with,
    .counter = prof_local_counter,
    .message = prof_local_message,
    .is_recording = prof_local_is_recording,
    .emit = prof_local_emit,
    .range_begin = prof_local_range_begin,
    .range_end = prof_local_range_end,
    .correlation_push = prof_local_correlation_push,
    .correlation_pop = prof_local_correlation_pop,
    .thread_name = prof_local_thread_name,
    .metadata = prof_local_metadata,
    .session_create = create_session,
    .session_start = prof_local_session_start,
    .session_flush = prof_local_session_flush,
    .flush_all = prof_local_flush_all,
    .session_stop = prof_local_session_stop,
    .session_destroy = prof_local_session_destroy,
    .session_pin = prof_local_session_pin,
    .session_stats = prof_local_session_stats,
    .buffer_create = prof_local_buffer_create,
    .buffer_destroy = prof_local_buffer_destroy,
    .buffer_stats = prof_local_buffer_stats,
    .callback_thread_create = prof_local_callback_thread_create,
    .callback_thread_destroy = prof_local_callback_thread_destroy,
    .tool_register = prof_local_tool_register,
    .tools_start = prof_local_tools_start,
    .tool_finalize = prof_local_tool_finalize,
    .writer_open = prof_local_writer_open,
    .writer_put = prof_local_writer_put,
    .writer_put_batch = prof_local_writer_put_batch,
    .writer_flush = prof_local_writer_flush,
    .writer_close = prof_local_writer_close,
    .reader_open = prof_local_reader_open,
    .reader_close = prof_local_reader_close,
    .reader_run = prof_local_reader_run,
    .reader_part = prof_local_reader_part,
    .cursor_open = prof_local_cursor_open,
    .cursor_next = prof_local_cursor_next,
    .cursor_close = prof_local_cursor_close,
    .source_api = source_api,
    .inside_on_load = prof_inside_on_load,
    .inside_suspend = prof_inside_suspend,
    .inside_resume = prof_inside_resume,
    .join_layers = join_layers,
    .source_register = prof_local_source_register,
    .source_get_setting = prof_local_source_get_setting,
    .source_set_state = prof_local_source_set_state,
    .source_describe = prof_local_source_describe,
    .source_get_context = prof_local_source_get_context,
    .source_emit = prof_local_source_emit,
    .run_apart = prof_run_apart,
};

/* The note holds the table's distance, which unlike its address needs no relocation. */
__asm__(".pushsection .note.prof, \"a\", %note\n"
        ".balign 4\n"
        ".long 5, 4, 1\n"
        ".asciz \"prof\"\n"
        ".balign 4\n"
        ".long prof_own_recorder - .\n"
        ".popsection");

struct note {
    ElfW(Nhdr) header;
    char name[8];
    int32_t distance;
};

_Atomic(const struct prof_recorder *) prof_chosen_recorder;

static const struct prof_recorder *find_in_notes(const char *notes, size_t size)
{
    static const struct note wanted = {{5, 4, 1}, "prof", 0};
    for (size_t offset = 0; offset + sizeof wanted <= size;) {
        struct note note;
        memcpy(&note, notes + offset, sizeof note);
        if (memcmp(&note, &wanted, offsetof(struct note, distance)) == 0)
            return (const void *)((uintptr_t)notes + offset + offsetof(struct note, distance) +
                                  (uintptr_t)(intptr_t)note.distance);
        offset += sizeof note.header + (note.header.n_namesz + 3UL) / 4 * 4 +
                  (note.header.n_descsz + 3UL) / 4 * 4;
    }
    return NULL;
}

static int find_in_module(struct dl_phdr_info *module, size_t size, void *result)
{
    (void)size;
    const struct prof_recorder **recorder = result;
    for (int i = 0; i < module->dlpi_phnum && !*recorder; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_NOTE && segment->p_align <= 4)
            *recorder = find_in_notes((const char *)(module->dlpi_addr + segment->p_vaddr),
                                      segment->p_memsz);
    }
    return *recorder != NULL;
}

const struct prof_recorder *prof_choose_recorder(void)
{
    int saved_errno = errno;
    const struct prof_recorder *recorder = NULL;
    dl_iterate_phdr(find_in_module, &recorder);
    /* A linker script may have discarded the note. */
    if (!recorder)
        recorder = &prof_own_recorder;
    if (recorder != &prof_own_recorder)
        prof_pin_module(recorder);
    if (PROF_RECORDER_HAS(recorder, join_layers))
        recorder->join_layers();
    /* Release pairs with the acquire in prof_recorder(). */
    atomic_store_explicit(&prof_chosen_recorder, recorder, memory_order_release);
    errno = saved_errno;
    return recorder;
}

static bool is_recorder(void)
{
    return prof_recorder() == &prof_own_recorder;
}

__attribute__((constructor(101))) static void on_load(void)
{
    join_layers();
    for (const struct prof_source *const *source = prof_built_in_sources; *source; source++)
        if ((*source)->on_load)
            (*source)->on_load(is_recorder);
}

int prof_share_error(int err)
{
    const struct prof_recorder *recorder = prof_recorder();
    if (recorder != &prof_own_recorder &&
        recorder->size > offsetof(struct prof_recorder, set_error))
        recorder->set_error(-err, false, "%s", prof_local_last_error());
    return err;
}
