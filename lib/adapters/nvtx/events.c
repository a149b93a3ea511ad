#include "events.h"

#include "base/string_pool.h"

#include <prof/annotate.h>

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The calling thread's pushed ranges. Each domain has a stack of its own, but all are regions of
 * the one thread, so this keeps their order across domains too. */

/* Consecutive pushes of one domain, so that a program that never pops takes no more memory. */
struct run {
    const char *domain;
    int first_depth;
    int count;
};

static _Thread_local struct prof_list runs;
static _Thread_local bool has_failed;

static pthread_key_t exit_key;
static bool has_exit_key;

static struct run *run_at(uint32_t index)
{
    return (struct run *)runs.items + index;
}

static void free_runs(void *unused)
{
    (void)unused;
    prof_list_free(&runs);
}

static void create_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, free_runs) == 0;
}

/* With a push missing, its pop would end another range. So the thread records no more of them. */
static struct run *grow(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved_errno = errno;
    struct run *run = has_failed ? NULL : prof_list_append(&runs, sizeof *run);
    has_failed = !run;
    pthread_once(&once, create_exit_key);
    if (has_failed)
        prof_list_free(&runs);
    else if (has_exit_key)
        pthread_setspecific(exit_key, run);
    errno = saved_errno;
    return run;
}

/* `later` is how many ranges of other domains were pushed after it, and are still open. */
static struct run *last_run_of(const char *domain, uint32_t *later)
{
    *later = 0;
    for (uint32_t i = runs.count; i-- > 0;) {
        if (run_at(i)->domain == domain)
            return run_at(i);
        *later += (uint32_t)run_at(i)->count;
    }
    return NULL;
}

#define DEFAULT_CATEGORY "nvtx"

/* Of a message given as wchar_t, in UTF-8. */
#define LONGEST_WIDE_TEXT 4096

static void encode_wide(const wchar_t *wide, char text[LONGEST_WIDE_TEXT])
{
    static const unsigned char lead_bits[] = {0x00, 0xc0, 0xe0, 0xf0};
    size_t size = 0;
    for (; *wide && size + 4 < LONGEST_WIDE_TEXT; wide++) {
        uint32_t code = (uint32_t)*wide > 0x10ffff ? 0xfffd : (uint32_t)*wide;
        int trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        text[size++] = (char)(lead_bits[trailing] | code >> 6 * trailing);
        while (trailing--)
            text[size++] = (char)(0x80 | (code >> 6 * trailing & 0x3f));
    }
    text[size] = '\0';
}

static const char *name_of(const struct prof_nvtx_event *event, char room[LONGEST_WIDE_TEXT])
{
    if (!event || event->size < sizeof *event || !event->message)
        return PROF_UNNAMED;
    switch (event->message_type) {
    case PROF_NVTX_MESSAGE_TEXT:
    case PROF_NVTX_MESSAGE_REGISTERED:
        return event->message;
    case PROF_NVTX_MESSAGE_WIDE:
        encode_wide(event->message, room);
        return room;
    default:
        return PROF_UNNAMED;
    }
}

/* The cases are nvtxPayloadType_t. The type is 0 if there is no plain number. */
static prof_arg payload_of(const struct prof_nvtx_event *event)
{
    switch (event && event->size >= sizeof *event ? event->payload_type : 0) {
    case 1:
        return (prof_arg){"payload", PROF_ARG_UINT, {.u = event->payload.u64}};
    case 2:
        return (prof_arg){"payload", PROF_ARG_INT, {.i = event->payload.i64}};
    case 3:
        return (prof_arg){"payload", PROF_ARG_DOUBLE, {.d = event->payload.f64}};
    case 4:
        return (prof_arg){"payload", PROF_ARG_UINT, {.u = event->payload.u32}};
    case 5:
        return (prof_arg){"payload", PROF_ARG_INT, {.i = event->payload.i32}};
    case 6:
        return (prof_arg){"payload", PROF_ARG_DOUBLE, {.d = event->payload.f32}};
    default:
        return (prof_arg){0};
    }
}

static void annotate(void (*record)(const prof_annotation *), const char *domain,
                     const struct prof_nvtx_event *event)
{
    char room[LONGEST_WIDE_TEXT];
    prof_arg payload = payload_of(event);
    record(&(prof_annotation){.size = sizeof(prof_annotation),
                              .name = name_of(event, room),
                              .category = domain ? domain : DEFAULT_CATEGORY,
                              .args = &payload,
                              .arg_count = payload.type != 0});
}

void prof_nvtx_mark(const char *domain, const struct prof_nvtx_event *event)
{
    annotate(prof_mark_with, domain, event);
}

uint64_t prof_nvtx_start(const char *domain, const struct prof_nvtx_event *event)
{
    char room[LONGEST_WIDE_TEXT];
    return prof_range_begin(name_of(event, room), domain ? domain : DEFAULT_CATEGORY);
}

void prof_nvtx_end(const char *domain, uint64_t range)
{
    (void)domain;
    prof_range_end(range);
}

int prof_nvtx_push(const char *domain, const struct prof_nvtx_event *event)
{
    uint32_t later;
    struct run *run = last_run_of(domain, &later);
    int depth = run ? run->first_depth + run->count : 0;
    if (depth == INT_MAX)
        return -1;
    if (run && !later)
        run->count++;
    else if ((run = runs.count < runs.capacity ? run_at(runs.count++) : grow()))
        *run = (struct run){domain, depth, 1};
    else
        return -1;
    annotate(prof_begin_with, domain, event);
    return depth;
}

int prof_nvtx_pop(const char *domain)
{
    uint32_t later;
    struct run *run = last_run_of(domain, &later);
    if (!run)
        return -1;
    int depth = run->first_depth + --run->count;
    if (!run->count)
        memmove(run, run + 1, (size_t)(run_at(--runs.count) - run) * sizeof *run);
    prof_end_outer(later);
    return depth;
}

void prof_nvtx_name_thread(uint32_t thread, const char *name)
{
    /* Programs pass either kind of id. */
    if (thread == (uint32_t)syscall(SYS_gettid) || thread == (uint32_t)pthread_self())
        prof_thread_name(name);
}

const char *prof_nvtx_keep(const char *text)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static struct prof_strings texts;
    int saved_errno = errno;
    const char *kept;
    pthread_mutex_lock(&mutex);
    prof_strings_keep(&texts, text ? text : PROF_UNNAMED, &kept);
    pthread_mutex_unlock(&mutex);
    errno = saved_errno;
    return kept;
}

const char *prof_nvtx_keep_wide(const wchar_t *text)
{
    char room[LONGEST_WIDE_TEXT];
    return prof_nvtx_keep(name_of(&PROF_NVTX_WIDE(text), room));
}
