#include "events.h"

#include "stacks.h"

#include <prof/annotate.h>

#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define DEFAULT_CATEGORY "nvtx"
#define UNNAMED "(unnamed)"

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
        return UNNAMED;
    switch (event->message_type) {
    case PROF_NVTX_MESSAGE_TEXT:
    case PROF_NVTX_MESSAGE_REGISTERED:
        return event->message;
    case PROF_NVTX_MESSAGE_WIDE:
        encode_wide(event->message, room);
        return room;
    default:
        return UNNAMED;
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
    int depth = prof_nvtx_stack_push(domain);
    if (depth >= 0)
        annotate(prof_begin_with, domain, event);
    return depth;
}

int prof_nvtx_pop(const char *domain)
{
    uint32_t later;
    int depth = prof_nvtx_stack_pop(domain, &later);
    if (depth >= 0)
        prof_end_outer(later);
    return depth;
}

void prof_nvtx_name_thread(uint32_t thread, const char *name)
{
    /* Programs pass either kind of id. */
    if (thread == (uint32_t)syscall(SYS_gettid) || thread == (uint32_t)pthread_self())
        prof_thread_name(name);
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(left, right);
}

const char *prof_nvtx_keep(const char *text)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static void *texts;
    int saved_errno = errno;
    char *copy = strdup(text ? text : UNNAMED);
    pthread_mutex_lock(&mutex);
    char **node = copy ? tsearch(copy, &texts, compare_texts) : NULL;
    const char *kept = node ? *node : NULL;
    pthread_mutex_unlock(&mutex);
    if (kept != copy)
        free(copy);
    errno = saved_errno;
    return kept;
}

const char *prof_nvtx_keep_wide(const wchar_t *text)
{
    char room[LONGEST_WIDE_TEXT];
    return prof_nvtx_keep(name_of(&PROF_NVTX_WIDE(text), room));
}
