#include "analysis/sorter.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    DEFAULT_BUDGET = 16 << 20,
    SHORT_STRETCH = 16,
    WRITE_BYTES = 256 << 10,
    LEAST_READ_BYTES = 4 << 10,
    MOST_READ_BYTES = 128 << 10
};

/* In the file, the payload follows it. */
struct entry {
    struct prof_sort_key key;
    uint32_t offset;
    uint32_t size;
};

struct run {
    uint64_t start; /* in the file */
    uint64_t next;  /* the first byte that has not been read */
    uint64_t end;
    struct prof_bytes buffer;
    size_t at; /* in the buffer: the present entry */
};

static inline bool precedes(const struct entry *a, const struct entry *b)
{
    if (a->key.major != b->key.major)
        return a->key.major < b->key.major;
    if (a->key.middle != b->key.middle)
        return a->key.middle < b->key.middle;
    return a->key.minor < b->key.minor;
}

static void insertion_sort(struct entry *entries, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const struct entry moving = entries[i];
        size_t at = i;
        for (; at && precedes(&moving, &entries[at - 1]); at--)
            entries[at] = entries[at - 1];
        entries[at] = moving;
    }
}

/* Traces are nearly in order, so first skip what is already in its place. */
static void merge_halves(struct entry *left, struct entry *right, const struct entry *end,
                         struct entry *spare)
{
    if (!precedes(right, right - 1))
        return;
    for (struct entry *bound = right - 1; left < bound;) {
        struct entry *middle = left + (bound - left) / 2;
        if (precedes(right, middle))
            bound = middle;
        else
            left = middle + 1;
    }
    const struct entry *spare_end = spare + (right - left);
    memcpy(spare, left, (size_t)(right - left) * sizeof *left);
    while (spare < spare_end)
        *left++ = right < end && precedes(right, spare) ? *right++ : *spare++;
}

/* Sets *count. NULL without memory. */
static const struct entry *sort_in_memory(struct prof_sorter *sorter, size_t *count)
{
    struct entry *spare = (void *)prof_bytes_room(&sorter->spare, sorter->entries.size);
    struct entry *entries = (void *)prof_bytes_room(&sorter->entries, 0);
    if (!spare || !entries)
        return NULL;
    const size_t total = *count = sorter->entries.size / sizeof *entries;
    entries -= total;
    for (size_t i = 0; i < total; i += SHORT_STRETCH)
        insertion_sort(entries + i, prof_lesser(SHORT_STRETCH, total - i));
    for (size_t width = SHORT_STRETCH; width < total; width *= 2) {
        for (size_t i = 0; i + width < total; i += 2 * width)
            merge_halves(entries + i, entries + i + width,
                         entries + prof_lesser(i + 2 * width, total), spare);
    }
    return entries;
}

const char *prof_scratch_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static int fail_on_file(const struct prof_sorter *sorter, int err)
{
    return PROF_FAIL_SYSTEM(-err, "cannot keep events for sorting in %s", sorter->folder);
}

int prof_open_scratch_file(const char *folder)
{
    char *path = prof_path_join(folder, "prof-sort-XXXXXX");
    if (!path)
        return -ENOMEM;
    int created = mkostemp(path, O_CLOEXEC);
    int descriptor = created < 0 ? -1 : fcntl(created, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (descriptor < 0)
        descriptor = prof_negative(errno);
    if (created >= 0) {
        unlink(path);
        close(created);
    }
    free(path);
    return descriptor;
}

static int open_file(struct prof_sorter *sorter)
{
    if (!sorter->folder)
        sorter->folder = prof_scratch_folder();
    const int descriptor = prof_open_scratch_file(sorter->folder);
    sorter->descriptor = descriptor < 0 ? 0 : descriptor;
    return descriptor < 0 ? fail_on_file(sorter, descriptor) : 0;
}

static int write_out(struct prof_sorter *sorter, struct prof_bytes *bytes)
{
    if (bytes->failed)
        return -ENOMEM;
    int err = prof_write_at(sorter->descriptor, bytes->data, bytes->size, sorter->file_size);
    sorter->file_size += bytes->size;
    prof_bytes_clear(bytes);
    return err ? fail_on_file(sorter, err) : 0;
}

static int spill(struct prof_sorter *sorter)
{
    size_t count = 0;
    const struct entry *entries = sort_in_memory(sorter, &count);
    struct run *run = entries ? prof_list_append(&sorter->runs, sizeof *run) : NULL;
    if (!run)
        return -ENOMEM;
    int err = sorter->descriptor ? 0 : open_file(sorter);
    run->start = sorter->file_size;
    struct prof_bytes *pending = &sorter->spare;
    for (size_t i = 0; i < count && !err; i++) {
        prof_bytes_put(pending, &entries[i], sizeof *entries);
        prof_bytes_put(pending, sorter->payloads.data + entries[i].offset, entries[i].size);
        if (pending->size >= WRITE_BYTES || i + 1 == count)
            err = write_out(sorter, pending);
    }
    run->end = sorter->file_size;
    prof_bytes_clear(&sorter->entries);
    prof_bytes_clear(&sorter->payloads);
    return err;
}

static size_t budget_of(const struct prof_sorter *sorter)
{
    return sorter->budget ? sorter->budget : DEFAULT_BUDGET;
}

int prof_sorter_add(struct prof_sorter *sorter, struct prof_sort_key key, const void *payload,
                    uint32_t size)
{
    struct entry *entry = (void *)prof_bytes_room(&sorter->entries, sizeof *entry);
    uint8_t *room = prof_bytes_room(&sorter->payloads, size);
    if (!entry || !room)
        return -ENOMEM;
    *entry = (struct entry){key, (uint32_t)sorter->payloads.size, size};
    if (size)
        memcpy(room, payload, size);
    sorter->entries.size += sizeof *entry;
    sorter->payloads.size += size;
    bool is_full = 2 * sorter->entries.size + sorter->payloads.size >= budget_of(sorter);
    return is_full ? spill(sorter) : 0;
}

static inline struct entry *head_of(const struct run *run)
{
    return (struct entry *)(void *)(run->buffer.data + run->at);
}

/* Reads on until the buffer has `size` bytes from the present entry. */
static int fill(const struct prof_sorter *sorter, struct run *run, size_t size)
{
    struct prof_bytes *buffer = &run->buffer;
    size_t left = buffer->size - run->at;
    if (left >= size)
        return 0;
    if (left)
        memmove(buffer->data, buffer->data + run->at, left);
    buffer->size = left;
    run->at = 0;

    size_t wanted =
        prof_lesser(prof_greater(size, sorter->read_bytes) - left, run->end - run->next);
    uint8_t *room = prof_bytes_room(buffer, wanted);
    if (!room)
        return -ENOMEM;
    ssize_t got = prof_read_at(sorter->descriptor, room, wanted, run->next);
    if (got < 0 || left + (size_t)got < size)
        return fail_on_file(sorter, got < 0 ? (int)got : -EIO);
    buffer->size += (size_t)got;
    run->next += (uint64_t)got;
    return 0;
}

static int load_head(const struct prof_sorter *sorter, struct run *run)
{
    int err = fill(sorter, run, sizeof(struct entry));
    return err ? err : fill(sorter, run, sizeof(struct entry) + head_of(run)->size);
}

/* Between equal keys the earlier run wins, which keeps the sort stable. */
static inline bool goes_first(const struct run *a, const struct run *b)
{
    return a < b ? !precedes(head_of(b), head_of(a)) : precedes(head_of(a), head_of(b));
}

static void sift_down(const struct prof_sorter *sorter, size_t at)
{
    struct run **heap = sorter->heap.items;
    for (size_t child = 2 * at + 1; child < sorter->heap.count; at = child, child = 2 * at + 1) {
        if (child + 1 < sorter->heap.count && goes_first(heap[child + 1], heap[child]))
            child++;
        if (goes_first(heap[at], heap[child]))
            return;
        struct run *parent = heap[at];
        heap[at] = heap[child];
        heap[child] = parent;
    }
}

static void free_buffers(struct prof_sorter *sorter)
{
    prof_bytes_free(&sorter->entries);
    prof_bytes_free(&sorter->payloads);
    prof_bytes_free(&sorter->spare);
}

static int begin_merge(struct prof_sorter *sorter)
{
    int err = sorter->entries.size ? spill(sorter) : 0;
    if (err)
        return err;
    free_buffers(sorter);
    const uint32_t count = sorter->runs.count;
    /* A buffer may take twice what is asked of it. */
    size_t share = budget_of(sorter) / 2 / count;
    sorter->read_bytes = prof_greater(LEAST_READ_BYTES, prof_lesser(share, MOST_READ_BYTES));
    if (!prof_list_reach(&sorter->heap, count - 1, sizeof(struct run *)))
        return -ENOMEM;
    struct run **heap = sorter->heap.items;
    for (uint32_t i = 0; i < count && !err; i++) {
        heap[i] = (struct run *)sorter->runs.items + i;
        heap[i]->next = heap[i]->start;
        heap[i]->at = heap[i]->buffer.size = 0;
        err = load_head(sorter, heap[i]);
    }
    for (size_t i = count / 2; i > 0 && !err; i--)
        sift_down(sorter, i - 1);
    return err;
}

static int advance_merge(struct prof_sorter *sorter)
{
    struct run **heap = sorter->heap.items;
    struct run *run = heap[0];
    run->at += sizeof(struct entry) + head_of(run)->size;
    int err = 0;
    if (run->at == run->buffer.size && run->next == run->end)
        heap[0] = heap[--sorter->heap.count];
    else
        err = load_head(sorter, run);
    if (!err)
        sift_down(sorter, 0);
    return err;
}

static int next_from_file(struct prof_sorter *sorter, struct prof_sorted *item)
{
    int err = sorter->is_giving ? advance_merge(sorter) : begin_merge(sorter);
    sorter->is_giving = true;
    if (err || !sorter->heap.count)
        return err;
    struct entry *entry = head_of(*(struct run **)sorter->heap.items);
    *item = (struct prof_sorted){entry->key, entry + 1, entry->size};
    return 1;
}

static int next_from_memory(struct prof_sorter *sorter, struct prof_sorted *item)
{
    size_t count = sorter->entries.size / sizeof(struct entry);
    if (sorter->given == count)
        return 0;
    if (!sorter->is_giving && !sort_in_memory(sorter, &count))
        return -ENOMEM;
    sorter->is_giving = true;
    const struct entry *entry = (struct entry *)(void *)sorter->entries.data + sorter->given++;
    *item = (struct prof_sorted){entry->key, sorter->payloads.data + entry->offset, entry->size};
    return 1;
}

int prof_sorter_next(struct prof_sorter *sorter, struct prof_sorted *item)
{
    int found = sorter->runs.count ? next_from_file(sorter, item) : next_from_memory(sorter, item);
    if (!found && sorter->repeats) {
        sorter->given = 0;
        /* What is in memory stays sorted, but a merge must begin again. */
        sorter->is_giving &= !sorter->runs.count;
    } else if (!found) {
        prof_sorter_free(sorter);
    }
    return found;
}

void prof_sorter_free(struct prof_sorter *sorter)
{
    free_buffers(sorter);
    struct run *runs = sorter->runs.items;
    for (uint32_t i = 0; i < sorter->runs.count; i++)
        prof_bytes_free(&runs[i].buffer);
    prof_list_free(&sorter->runs);
    prof_list_free(&sorter->heap);
    if (sorter->descriptor)
        close(sorter->descriptor);
    *sorter = (struct prof_sorter){.folder = sorter->folder, .budget = sorter->budget};
}
