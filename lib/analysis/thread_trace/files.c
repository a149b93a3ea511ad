#include "analysis/thread_trace/files.h"

#include <errno.h>
#include <prof/gpu.h>

/* What the records of both kinds have. */
struct stored_piece {
    uint64_t offset;
    uint64_t total_bytes;
    const char *data;
    uint64_t bytes;
};

#define PIECE_OF(record)                                                            \
    ((struct stored_piece){(record)->offset, (record)->total_bytes, (record)->data, \
                           (record)->bytes})

struct known_key {
    struct prof_trace_key key;
    bool is_judged;
    uint32_t number; /* of its trace, from 1; 0 if the filter does not take it */
};

struct copying {
    struct prof_trace_files *files;
    prof_trace_piece_writer *write;
    void *user;
};

/* How many of its bytes continue the file at `at`. An image that comes again may fill a gap. */
static uint64_t bytes_from(const struct prof_trace_file *file, struct stored_piece piece,
                           uint64_t at)
{
    if (piece.total_bytes != file->total_bytes || piece.offset > at)
        return 0;
    return prof_floored_difference(prof_lesser(piece.offset + piece.bytes, file->total_bytes), at);
}

/* NULL without memory. */
static struct known_key *key_of(struct prof_trace_files *files, const prof_thread_trace *piece)
{
    const prof_thread_info thread =
        prof_catalog_thread(&files->scan->catalog, piece->header.thread);
    const struct prof_trace_key key = {piece->dispatch,
                                       prof_scan_owner(files->scan, thread.process).process.pid,
                                       piece->header.agent, piece->shader_engine};
    return prof_keyed_match(&files->keys, &key, sizeof key, sizeof(struct known_key));
}

static struct prof_stored_trace *trace_of(const struct prof_trace_files *files,
                                          const struct known_key *key)
{
    return key->number ? (struct prof_stored_trace *)files->traces.items + (key->number - 1) : NULL;
}

/* The filter judges a trace by its first piece, so that a window does not cut one. */
static int judge_trace(struct prof_trace_files *files, struct known_key *key,
                       const prof_thread_trace *piece)
{
    struct prof_catalog *catalog = &files->scan->catalog;
    struct prof_view view;
    key->is_judged = true;
    if (!prof_scan_selects(files->scan, &piece->header, &view))
        return 0;
    const prof_kernel_info *kernel = prof_catalog_get(catalog, PROF_KIND_KERNEL, piece->kernel);
    struct prof_stored_trace trace = {
        .key = key->key,
        .file.total_bytes = piece->total_bytes,
        .kernel = view.name ? view.name : PROF_UNNAMED,
        .region = piece->region,
        .time_ns = piece->time_ns,
        .thread = piece->header.thread,
        .code_object = kernel->code_object,
    };
    if (prof_catalog_keep(catalog, &trace.kernel) || prof_catalog_keep(catalog, &trace.region) ||
        !prof_list_push(&files->traces, &trace, sizeof trace))
        return -ENOMEM;
    key->number = files->traces.count;
    return 0;
}

static int note_trace(struct prof_trace_files *files, const prof_thread_trace *piece)
{
    struct known_key *key = key_of(files, piece);
    if (!key || (!key->is_judged && judge_trace(files, key, piece)))
        return -ENOMEM;
    struct prof_stored_trace *trace = trace_of(files, key);
    if (trace)
        trace->file.bytes += bytes_from(&trace->file, PIECE_OF(piece), trace->file.bytes);
    return 0;
}

static int note_image(struct prof_trace_files *files, const prof_code_image *piece)
{
    struct prof_stored_image *image =
        prof_keyed_obtain(&files->images, piece->code_object, sizeof *image);
    if (!image)
        return -ENOMEM;
    if (!image->file.bytes)
        *image =
            (struct prof_stored_image){piece->code_object, {.total_bytes = piece->total_bytes}};
    image->file.bytes += bytes_from(&image->file, PIECE_OF(piece), image->file.bytes);
    return 0;
}

static int note_piece(struct prof_scan *scan, const prof_record *record, void *files)
{
    (void)scan;
    if (record->kind == PROF_KIND_THREAD_TRACE)
        return note_trace(files, (const prof_thread_trace *)record);
    return record->kind == PROF_KIND_CODE_IMAGE ? note_image(files, (const prof_code_image *)record)
                                                : 0;
}

static int scan_pieces(struct prof_scan *scan, prof_record_visitor *visit, void *user)
{
    const prof_query query = {.kinds = prof_kinds_of_shapes(PROF_SHAPE_BIT(DATA))};
    return prof_scan_records(scan, query, visit, user);
}

static void place(struct prof_trace_files *files, struct prof_trace_file *file)
{
    file->place = files->bytes;
    files->bytes += file->bytes;
}

int prof_trace_files_find(struct prof_trace_files *files)
{
    int err = scan_pieces(files->scan, note_piece, files);
    struct prof_stored_trace *traces = files->traces.items;
    for (uint32_t i = 0; i < files->traces.count; i++)
        place(files, &traces[i].file);
    struct prof_stored_image *images = files->images.list.items;
    for (uint32_t i = 0; i < files->images.list.count; i++) {
        /* An ELF file is of no use without its section headers, which come last. */
        if (images[i].file.bytes < images[i].file.total_bytes)
            images[i].file.bytes = 0;
        place(files, &images[i].file);
    }
    return err;
}

static int copy_piece(struct prof_scan *scan, const prof_record *record, void *user)
{
    (void)scan;
    const struct copying *copying = user;
    struct prof_stored_trace *trace = NULL;
    struct prof_stored_image *image = NULL;
    struct stored_piece stored = {0};
    if (record->kind == PROF_KIND_THREAD_TRACE) {
        const prof_thread_trace *piece = (const prof_thread_trace *)record;
        const struct known_key *key = key_of(copying->files, piece);
        if (!key)
            return -ENOMEM;
        trace = trace_of(copying->files, key);
        stored = PIECE_OF(piece);
    } else if (record->kind == PROF_KIND_CODE_IMAGE) {
        const prof_code_image *piece = (const prof_code_image *)record;
        image = prof_keyed_find(&copying->files->images, piece->code_object, sizeof *image);
        stored = PIECE_OF(piece);
    }
    if (!trace && !image)
        return 0;

    struct prof_trace_file *file = trace ? &trace->file : &image->file;
    const uint64_t at = file->copied_bytes;
    /* A part that is still being recorded may have grown since the files were found. */
    const size_t size = prof_lesser(bytes_from(file, stored, at), file->bytes - at);
    if (!size)
        return 0;
    const struct prof_trace_piece piece = {trace, image, file, stored.data + (at - stored.offset),
                                           size};
    const int err = copying->write(&piece, copying->user);
    file->copied_bytes += size;
    return err;
}

int prof_trace_files_copy(struct prof_trace_files *files, prof_trace_piece_writer *write,
                          void *user)
{
    const int err = scan_pieces(files->scan, copy_piece, &(struct copying){files, write, user});
    /* Its disk budget may also have evicted some pieces. */
    struct prof_stored_trace *traces = files->traces.items;
    for (uint32_t i = 0; i < files->traces.count; i++)
        traces[i].file.bytes = traces[i].file.copied_bytes;
    struct prof_stored_image *images = files->images.list.items;
    for (uint32_t i = 0; i < files->images.list.count; i++)
        if (images[i].file.copied_bytes < images[i].file.bytes)
            images[i].file.bytes = 0;
    return err;
}

const struct prof_stored_image *prof_trace_files_image(const struct prof_trace_files *files,
                                                       uint64_t code_object)
{
    const struct prof_stored_image *image =
        prof_keyed_find(&files->images, code_object, sizeof *image);
    return image && image->file.bytes ? image : NULL;
}

void prof_trace_files_free(struct prof_trace_files *files)
{
    prof_list_free(&files->traces);
    prof_keyed_free(&files->keys);
    prof_keyed_free(&files->images);
}
