#include "session/engine/crash_safe.h"

#include "base/file.h"
#include "base/isolation.h"
#include "capture/consumer.h"
#include "store/format/recovery.h"
#include "store/write/part_writer.h"

#include <prof/session.h>

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define DRAFT_PREFIX "draft-"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static char part_directory[PATH_MAX - 64];
static uint32_t last_generation;
static struct prof_volume_writer journal; /* its descriptor is an isolated one */
static struct prof_names_mark journaled;
static uint64_t journal_frames;
static bool has_warned;
/* The mark as one word, for the common case in which there is nothing to do. */
static _Atomic uint64_t journaled_counts;

static int write_new_names(void)
{
    int error = 0;
    while (!error && !prof_names_are_saved(&prof_process_names, journaled)) {
        struct prof_names_mark mark = journaled;
        struct prof_frame *frame = prof_names_frame(&prof_process_names, &mark);
        if (!frame)
            return -ENOMEM;
        frame->header.sequence = ++journal_frames;
        prof_frame_sign(&frame->header);
        error = prof_volume_append(&journal, frame, NULL);
        if (!error)
            journaled = mark;
        free(frame);
    }
    atomic_store(&journaled_counts, prof_pair(journaled.texts, journaled.sites));
    return error;
}

static void append_to_journal(void *error)
{
    *(int *)error = write_new_names();
}

static void warn_once(const char *what, int error)
{
    prof_lock(&mutex);
    bool warns = !has_warned;
    has_warned = true;
    char directory[sizeof part_directory];
    memcpy(directory, part_directory, sizeof directory);
    prof_unlock(&mutex);
    char reason[100];
    if (warns)
        prof_warn("cannot keep %s in %s: %s; a kill may now lose the latest events", what,
                  directory, strerror_r(-error, reason, sizeof reason));
}

void prof_crash_safe_journal_names(void)
{
    uint64_t counts = atomic_load(&journaled_counts);
    struct prof_names_mark mark = {(uint32_t)(counts >> 32), (uint32_t)counts};
    if (prof_names_are_saved(&prof_process_names, mark))
        return;
    int cancel_state;
    int error = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    prof_lock(&mutex);
    if (journal.is_open)
        prof_run_isolated(append_to_journal, &error);
    if (error)
        atomic_store(&prof_capture.journals_names, false);
    prof_unlock(&mutex);
    if (error)
        warn_once("names", error);
    pthread_setcancelstate(cancel_state, NULL);
}

static void start_journaling(void)
{
    /* Under both tables' locks: whoever adds a name after this also sees the flag. */
    prof_lock(&prof_process_names.texts.mutex);
    prof_lock(&prof_process_names.sites.mutex);
    atomic_store(&prof_capture.journals_names, true);
    prof_unlock(&prof_process_names.sites.mutex);
    prof_unlock(&prof_process_names.texts.mutex);
}

static int create_journal(void *path)
{
    int error = prof_volume_create(&journal, path, PROF_LAYOUT_LOG);
    if (!error) {
        start_journaling();
        error = write_new_names();
    }
    return error ? PROF_FAIL_SYSTEM(-error, "cannot write %s", (const char *)path) : 0;
}

static void close_journal(void *unused)
{
    (void)unused;
    prof_volume_close(&journal);
}

int prof_crash_safe_begin(const char *directory, uint32_t *generation)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" PROF_NAMES_JOURNAL, directory);
    unlink(path);
    prof_lock(&mutex);
    snprintf(part_directory, sizeof part_directory, "%s", directory);
    journaled = (struct prof_names_mark){0};
    atomic_store(&journaled_counts, 0);
    journal_frames = 0;
    has_warned = false;
    *generation = ++last_generation;
    int error = prof_try_isolated(create_journal, path);
    prof_unlock(&mutex);
    if (error)
        prof_crash_safe_end();
    return error;
}

void prof_crash_safe_end(void)
{
    prof_lock(&mutex);
    atomic_store(&prof_capture.journals_names, false);
    prof_run_isolated(close_journal, NULL);
    prof_unlock(&mutex);
}

void prof_crash_safe_remove_files(const char *directory)
{
    struct prof_listing listing;
    prof_list_directory(directory, "", &listing);
    for (size_t i = 0; i < listing.count; i++) {
        const char *name = listing.names[i];
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", directory, name);
        if (strstr(name, PROF_RING_PREFIX) || strcmp(name, PROF_NAMES_JOURNAL) == 0)
            unlink(path);
    }
    prof_listing_free(&listing);
}

static void draft_path(const char *path, char draft[PATH_MAX])
{
    const char *name = strrchr(path, '/') + 1;
    snprintf(draft, PATH_MAX, "%.*s" DRAFT_PREFIX "%s", (int)(name - path), path, name);
}

static int map_file(const char *path, struct prof_ring **ring)
{
    int descriptor = prof_open(path, O_RDWR | O_CREAT | O_EXCL);
    if (descriptor < 0)
        return descriptor;
    /* Writing into a hole on a full disk would be a SIGBUS in the host's thread. */
    int error;
    do
        error = -posix_fallocate(descriptor, 0, sizeof **ring);
    while (error == -EINTR);
    if (!error) {
        void *memory = mmap(NULL, sizeof **ring, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
        if (memory == MAP_FAILED)
            error = -errno;
        else
            *ring = memory;
    }
    close(descriptor);
    if (error)
        unlink(path);
    return error;
}

struct draft {
    char path[PATH_MAX];
    struct prof_ring *ring;
    int error;
};

static void map_draft(void *argument)
{
    struct draft *draft = argument;
    draft->error = map_file(draft->path, &draft->ring);
}

struct prof_ring *prof_crash_safe_map_ring(uint32_t thread, uint32_t generation, char **path)
{
    char name[32];
    snprintf(name, sizeof name, PROF_RING_PREFIX "%u", thread);
    prof_lock(&mutex);
    bool is_current = journal.is_open && generation == last_generation;
    *path = is_current ? prof_path_join(part_directory, name) : NULL;
    prof_unlock(&mutex);
    if (!is_current)
        return NULL;

    struct draft draft = {.error = -ENOMEM};
    if (*path) {
        draft_path(*path, draft.path);
        prof_run_isolated(map_draft, &draft);
    }
    if (draft.error) {
        warn_once("a thread's ring", draft.error);
        free(*path);
        *path = NULL;
    }
    return draft.ring;
}

void prof_crash_safe_publish_ring(const char *path, bool keep)
{
    char draft[PATH_MAX];
    draft_path(path, draft);
    if (!keep || rename(draft, path) != 0)
        unlink(draft);
}

void prof_crash_safe_lock(void)
{
    prof_lock(&mutex);
}

void prof_crash_safe_unlock(bool in_child)
{
    if (in_child)
        journal = (struct prof_volume_writer){0};
    prof_unlock(&mutex);
}
