#include "base/proc.h"

#include "base/file.h"
#include "base/isolation.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PATH_SIZE = 96,
    READ_STEP = 16384,
    MOST_LISTINGS = 5,
    /* As proc(5) numbers the fields of `stat`. */
    STATE_FIELD = 3,
    PARENT_FIELD = 4,
    FLAGS_FIELD = 9,
    MINOR_FAULTS_FIELD = 10,
    MAJOR_FAULTS_FIELD = 12,
    USER_TIME_FIELD = 14,
    SYSTEM_TIME_FIELD = 15,
    THREADS_FIELD = 20,
    START_TIME_FIELD = 22,
    EXIT_CODE_FIELD = 52,
    /* The kernel's PF_EXITING. */
    EXITING_FLAG = 4
};

static void make_path(uint32_t pid, const char *name, char path[PATH_SIZE])
{
    if (pid)
        snprintf(path, PATH_SIZE, "/proc/%u/%s", pid, name);
    else
        snprintf(path, PATH_SIZE, "/proc/self/%s", name);
}

int prof_proc_read_stat(uint32_t pid, uint32_t tid, struct prof_proc_stat *stat)
{
    char name[32] = "stat";
    if (tid)
        snprintf(name, sizeof name, "task/%u/stat", tid);
    char path[PATH_SIZE];
    make_path(pid, name, path);
    char text[1024];
    ssize_t length = prof_read_text(path, text, sizeof text);
    if (length <= 0)
        return length == 0 || length == -ENOENT ? -ESRCH : (int)length;

    /* The name may itself hold spaces and parentheses. */
    const char *open = strchr(text, '(');
    const char *at = strrchr(text, ')');
    if (!open || !at || at < open)
        return -EIO;
    *stat = (struct prof_proc_stat){0};
    snprintf(stat->name, sizeof stat->name, "%.*s", (int)(at - open - 1), open + 1);
    uint64_t fields[EXIT_CODE_FIELD + 1];
    for (int field = STATE_FIELD; field <= EXIT_CODE_FIELD; field++) {
        if (!(at = strchr(at, ' ')))
            return -EIO;
        at++;
        fields[field] = field == STATE_FIELD ? (uint64_t)*at : strtoull(at, NULL, 10);
    }
    stat->has_exited = fields[STATE_FIELD] == 'Z' || fields[STATE_FIELD] == 'X' ||
                       fields[FLAGS_FIELD] & EXITING_FLAG;
    stat->is_stopped = fields[STATE_FIELD] == 'T';
    stat->parent_pid = (uint32_t)fields[PARENT_FIELD];
    stat->thread_count = (uint32_t)fields[THREADS_FIELD];
    stat->minor_faults = fields[MINOR_FAULTS_FIELD];
    stat->major_faults = fields[MAJOR_FAULTS_FIELD];
    stat->user_ticks = fields[USER_TIME_FIELD];
    stat->system_ticks = fields[SYSTEM_TIME_FIELD];
    stat->start_time = fields[START_TIME_FIELD];
    stat->wait_status = (int)fields[EXIT_CODE_FIELD];
    return 0;
}

static int compare_tids(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

/* Returns 1 if the listing is the same as all that was listed before it. */
static int add_listed_threads(const char *path, struct prof_keyed_list *all)
{
    struct prof_listing listing;
    int error = prof_list_directory(path, "", &listing);
    uint32_t known = all->list.count;
    for (size_t i = 0; i < listing.count && !error; i++) {
        uint32_t tid = (uint32_t)strtoul(listing.names[i], NULL, 10);
        if (!prof_keyed_match(all, &tid, sizeof tid, sizeof tid))
            error = -ENOMEM;
    }
    bool is_same = known == all->list.count && known == listing.count;
    prof_listing_free(&listing);
    return error ? error : is_same;
}

int prof_proc_list_threads(uint32_t pid, struct prof_list *tids)
{
    char path[PATH_SIZE];
    make_path(pid, "task", path);
    struct prof_keyed_list all = {0};
    int result = 0;
    for (int i = 0; i < MOST_LISTINGS && !result; i++)
        result = add_listed_threads(path, &all);
    *tids = (struct prof_list){0};
    if (result >= 0 && all.list.count) {
        *tids = all.list;
        all.list = (struct prof_list){0};
        qsort(tids->items, tids->count, sizeof(uint32_t), compare_tids);
    }
    prof_keyed_free(&all);
    return result < 0 ? result : 0;
}

struct reading {
    char path[PATH_SIZE];
    struct prof_bytes *text;
    int error;
};

static void read_whole(void *argument)
{
    struct reading *reading = argument;
    struct prof_bytes *text = reading->text;
    int descriptor = prof_open(reading->path, O_RDONLY);
    ssize_t count = descriptor < 0 ? descriptor : READ_STEP;
    while (count == READ_STEP) {
        uint8_t *room = prof_bytes_room(text, READ_STEP + 1);
        count = room ? prof_read_at(descriptor, room, READ_STEP, text->size) : -ENOMEM;
        if (count >= 0) {
            room[count] = '\0';
            text->size += (size_t)count;
        }
    }
    if (descriptor >= 0)
        close(descriptor);
    reading->error = count < 0 ? (int)count : 0;
}

int prof_proc_read(uint32_t pid, const char *name, struct prof_bytes *text)
{
    prof_bytes_clear(text);
    struct reading reading = {.text = text};
    make_path(pid, name, reading.path);
    prof_run_isolated(read_whole, &reading);
    return reading.error;
}

uint64_t prof_proc_field(const char *text, const char *label)
{
    const char *field = strstr(text, label);
    return field ? strtoull(field + strlen(label), NULL, 10) : 0;
}

uint64_t prof_proc_pid_namespace(uint32_t pid)
{
    char path[PATH_SIZE];
    make_path(pid, "ns/pid", path);
    struct stat space;
    return stat(path, &space) == 0 ? space.st_ino : 0;
}
