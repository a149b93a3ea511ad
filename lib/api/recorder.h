/* One process has one recorder, however many copies of this archive it holds.
 *
 * Each copy has a table of its functions, which an ELF note points to. Every public function calls
 * through the table of the copy that was loaded first, so it does not matter which copy's symbols
 * a caller was bound to, or whether any are exported.
 */
#ifndef PROF_API_RECORDER_H
#define PROF_API_RECORDER_H

#include <prof/prof.h>

#include <stdatomic.h>
#include <stdbool.h>

/* Copies of different releases meet, so this only ever grows at the end, and a function that is
 * added must check `size` before it calls. */
struct prof_recorder {
    size_t size;
    uint32_t version;

    const char *(*last_error)(void);
    void (*set_logger)(prof_logger *, void *);
    const prof_schema *(*kind_schema)(uint32_t);

    void (*begin_site)(prof_inline_site *);
    void (*begin)(const char *);
    void (*begin_with)(const prof_annotation *);
    void (*end)(void);
    void (*add_arg)(const prof_arg *);
    void (*mark_with)(const prof_annotation *);
    void (*counter)(const char *, double);
    void (*message)(const prof_transfer *);
    int (*is_recording)(void);
    int (*emit)(const prof_record *);
    uint64_t (*range_begin)(const char *, const char *);
    void (*range_end)(uint64_t);
    void (*correlation_push)(uint64_t);
    uint64_t (*correlation_pop)(void);
    void (*thread_name)(const char *);
    void (*metadata)(const char *, const char *);

    int (*session_create)(const prof_session_opts *, prof_session **);
    int (*session_start)(prof_session *);
    int (*session_flush)(prof_session *);
    int (*flush_all)(void);
    int (*session_stop)(prof_session *);
    int (*session_destroy)(prof_session *);
    int (*session_pin)(prof_session *, uint64_t, uint64_t);
    int (*session_stats)(prof_session *, prof_stats *);
    int (*buffer_create)(prof_session *, const prof_buffer_opts *, prof_buffer **);
    int (*buffer_destroy)(prof_buffer *);
    int (*buffer_stats)(prof_buffer *, prof_stats *);
    int (*callback_thread_create)(prof_callback_thread **);
    int (*callback_thread_destroy)(prof_callback_thread *);

    int (*tool_register)(const prof_tool *);
    int (*tools_start)(void);
    int (*tool_finalize)(const char *);

    int (*writer_open)(const prof_writer_opts *, prof_writer **);
    int (*writer_put)(prof_writer *, const prof_record *);
    int (*writer_put_batch)(prof_writer *, const prof_batch *, size_t *);
    int (*writer_flush)(prof_writer *);
    int (*writer_close)(prof_writer *);

    int (*reader_open)(const char *, const prof_reader_opts *, prof_reader **);
    void (*reader_close)(prof_reader *);
    int (*reader_run)(prof_reader *, uint32_t, prof_run_info *);
    int (*reader_part)(prof_reader *, uint32_t, prof_part_info *);
    int (*cursor_open)(prof_reader *, const prof_query *, prof_cursor **);
    int (*cursor_next)(prof_cursor *, const prof_batch **);
    void (*cursor_close)(prof_cursor *);

    /* The table of a source's own functions, or NULL if the recorder was built without it. */
    const void *(*source_api)(const char *);

    /* For the library that `prof run` preloads; see session/inside.h. */
    void (*inside_on_load)(void);
    bool (*inside_suspend)(void);
    void (*inside_resume)(void);

    void (*end_outer)(uint32_t);
    int (*set_error)(int, bool, const char *, ...);

    /* Readies the copy for calls that come before its constructor has run. */
    void (*join_layers)(void);

    int (*source_register)(const prof_source_spec *);
    int (*source_get_setting)(const char *, uint64_t *);
    int (*source_set_state)(const char *, uint32_t, const char *, const char *);
    int (*source_describe)(prof_record *);
    int (*source_get_context)(prof_source_context *);
    int (*source_emit)(const prof_record *);

    /* A thread that another copy starts would count as the program's. */
    void (*run_apart)(void (*)(void *), void *);
};

#define PROF_RECORDER_HAS(recorder, entry) \
    ((recorder)->size > offsetof(struct prof_recorder, entry))

extern _Atomic(const struct prof_recorder *) prof_chosen_recorder;
const struct prof_recorder *prof_choose_recorder(void);

/* For a failure of this copy's own code: hands its message to the copy that answers
 * prof_last_error(), and gives `err`. */
int prof_share_error(int err);

static inline const struct prof_recorder *prof_recorder(void)
{
    /* Acquire pairs with the release in prof_choose_recorder(): the layers are joined. */
    const struct prof_recorder *recorder =
        atomic_load_explicit(&prof_chosen_recorder, memory_order_acquire);
    return recorder ? recorder : prof_choose_recorder();
}

#endif
