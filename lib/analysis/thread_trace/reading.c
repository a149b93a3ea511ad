#include "analysis/thread_trace/reading.h"

#include "analysis/sorter.h"
#include "analysis/thread_trace/decoding.h"
#include "base/error.h"
#include "base/file.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

int prof_trace_totals_add_files(struct prof_trace_totals *totals,
                                const struct prof_trace_files *files)
{
    struct prof_keyed_list dispatches = {0};
    int err = 0;
    for (uint32_t i = 0; i < files->traces.count && !err; i++) {
        const struct prof_stored_trace *trace = prof_trace_files_at(files, i);
        struct prof_trace_key dispatch = trace->key;
        dispatch.shader_engine = 0;
        const uint32_t known = dispatches.list.count;
        if (!prof_keyed_match(&dispatches, &dispatch, sizeof dispatch, sizeof dispatch))
            err = -ENOMEM;
        const struct prof_traced_kernel row = {
            .kernel = trace->kernel,
            .shader_engines = UINT64_C(1) << trace->key.shader_engine % 64,
            .sums = {dispatches.list.count - known, .traces = 1, .bytes = trace->file.bytes},
        };
        if (!err)
            err = prof_trace_totals_add_kernel(totals, &row);
        if (trace->file.bytes < trace->file.total_bytes)
            prof_trace_totals_add_fault(totals, PROF_TRACE_INCOMPLETE, 1, NULL);
        if (!prof_trace_files_image(files, trace->code_object))
            prof_trace_totals_add_fault(totals, PROF_TRACE_WITHOUT_IMAGE, 1, NULL);
    }
    prof_keyed_free(&dispatches);
    return err;
}

struct reading {
    struct prof_trace_totals *totals;
    struct prof_strings *strings;
    struct prof_decoding decoding;
    uint32_t next; /* of the traces to decode */
};

/* For the traces that are left, with the last error. */
static int give_up(struct reading *reading, enum prof_trace_fault fault)
{
    const uint32_t count = reading->decoding.files->traces.count;
    const char *detail = NULL;
    const int err = prof_strings_keep(reading->strings, prof_last_error(), &detail);
    prof_trace_totals_add_fault(reading->totals, fault, count - reading->next, detail);
    reading->next = count;
    return err;
}

/* Takes the child's results until it has ended. */
static int absorb_results(struct reading *reading, FILE *input)
{
    struct prof_bytes packed = {0};
    int err = 0;
    for (uint64_t size = 0; !err && reading->next < reading->decoding.files->traces.count &&
                            fread(&size, sizeof size, 1, input);) {
        uint8_t *room = prof_bytes_room(&packed, size);
        if (room && !fread(room, size, 1, input))
            break;
        struct prof_unpacking from = {prof_input_of(room, room ? size : 0), reading->strings,
                                      !room};
        prof_trace_totals_absorb(reading->totals, &from);
        err = from.lacks_memory ? -ENOMEM : 0;
        reading->next++;
    }
    prof_bytes_free(&packed);
    return err;
}

static void blame_next_trace(struct reading *reading, int status)
{
    const bool is_late =
        WIFSIGNALED(status) && (WTERMSIG(status) == SIGPROF || WTERMSIG(status) == SIGALRM);
    prof_trace_totals_add_fault(reading->totals, PROF_TRACE_UNDECODABLE, 1,
                                is_late ? "it took too long" : "it crashed");
    reading->next++;
}

/* A signal for the host must not look like the end of the results. */
static ssize_t read_pipe(void *descriptor, char *data, size_t size)
{
    return TEMP_FAILURE_RETRY(read(*(const int *)descriptor, data, size));
}

/* Decodes the traces that are left, up to and with the first that ends the child. */
static int run_child(struct reading *reading)
{
    int ends[2] = {-1, -1};
    const pid_t child = pipe2(ends, O_CLOEXEC) ? -1 : fork();
    if (!child) {
        close(ends[0]);
        prof_decode_and_exit(&reading->decoding, reading->next, ends[1]);
    }
    if (child < 0)
        prof_set_error(errno, true, "cannot start a process");
    if (ends[1] >= 0)
        close(ends[1]);
    FILE *input = fopencookie(&ends[0], "r", (cookie_io_functions_t){.read = read_pipe});
    int err = -ENOMEM;
    if (input) {
        err =
            child < 0 ? give_up(reading, PROF_TRACE_WITHOUT_ROOM) : absorb_results(reading, input);
        fclose(input);
    }
    if (ends[0] >= 0)
        close(ends[0]);
    /* It stays 0 in a host that reaps all its children. */
    int status = 0;
    if (child > 0)
        TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    if (!err && reading->next < reading->decoding.files->traces.count)
        blame_next_trace(reading, status);
    return err;
}

static int write_piece(const struct prof_trace_piece *piece, void *descriptor)
{
    return prof_write_at(*(const int *)descriptor, piece->data, piece->size,
                         piece->file->place + piece->file->copied_bytes);
}

/* The decoder takes a trace in one piece. A file holds them, so that memory need not. */
static int decode_files(struct reading *reading, struct prof_trace_files *files)
{
    struct prof_decoding *decoding = &reading->decoding;
    if (prof_decoder_load(&decoding->decoder))
        return give_up(reading, PROF_TRACE_WITHOUT_DECODER);
    const char *folder = prof_scratch_folder();
    decoding->contents = prof_open_scratch_file(folder);
    int err = decoding->contents < 0
                  ? decoding->contents
                  : prof_trace_files_copy(files, write_piece, &decoding->contents);
    if (err && err != -ENOMEM) {
        prof_set_error(-err, true, "cannot keep them in %s", folder);
        err = give_up(reading, PROF_TRACE_WITHOUT_ROOM);
    }
    while (!err && reading->next < files->traces.count)
        err = run_child(reading);
    if (decoding->contents >= 0)
        close(decoding->contents);
    return err;
}

int prof_trace_totals_add_part(struct prof_trace_totals *totals, struct prof_scan *scan)
{
    struct prof_trace_files files = {.scan = scan};
    struct reading reading = {totals, scan->catalog.strings, .decoding.files = &files};
    int err = prof_trace_files_find(&files);
    if (!err)
        err = prof_trace_totals_add_files(totals, &files);
    if (!err && files.bytes)
        err = decode_files(&reading, &files);
    prof_trace_files_free(&files);
    return err;
}
