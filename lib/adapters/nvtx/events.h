/* NVTX's ranges and marks as prof's. The handle of a domain or of a registered string is a lasting
 * copy of its text, and a domain becomes the category. */
#ifndef PROF_ADAPTERS_NVTX_EVENTS_H
#define PROF_ADAPTERS_NVTX_EVENTS_H

#include <stddef.h>
#include <stdint.h>

enum prof_nvtx_message_type {
    PROF_NVTX_MESSAGE_TEXT = 1,
    PROF_NVTX_MESSAGE_WIDE = 2,
    PROF_NVTX_MESSAGE_REGISTERED = 3
};

/* nvtxEventAttributes_t */
struct prof_nvtx_event {
    uint16_t version;
    uint16_t size;
    uint32_t category;
    int32_t color_type;
    uint32_t color;
    int32_t payload_type;
    int32_t reserved;
    union {
        uint64_t u64;
        int64_t i64;
        double f64;
        uint32_t u32;
        int32_t i32;
        float f32;
    } payload;
    int32_t message_type;
    const void *message;
};

#define PROF_NVTX_EVENT(type, text) \
    ((struct prof_nvtx_event){      \
        .size = sizeof(struct prof_nvtx_event), .message_type = (type), .message = (text)})
#define PROF_NVTX_TEXT(text) PROF_NVTX_EVENT(PROF_NVTX_MESSAGE_TEXT, text)
#define PROF_NVTX_WIDE(text) PROF_NVTX_EVENT(PROF_NVTX_MESSAGE_WIDE, text)

void prof_nvtx_mark(const char *domain, const struct prof_nvtx_event *event);
uint64_t prof_nvtx_start(const char *domain, const struct prof_nvtx_event *event);
void prof_nvtx_end(const char *domain, uint64_t range);

/* Both return the range's depth in its domain, from 0. A pop without a push in that domain gives
 * -1, and ends nothing. */
int prof_nvtx_push(const char *domain, const struct prof_nvtx_event *event);
int prof_nvtx_pop(const char *domain);

/* Only a thread's name for itself is taken. */
void prof_nvtx_name_thread(uint32_t thread, const char *name);

/* Equal texts give the same copy. NULL if out of memory. */
const char *prof_nvtx_keep(const char *text);
const char *prof_nvtx_keep_wide(const wchar_t *text);

#endif
