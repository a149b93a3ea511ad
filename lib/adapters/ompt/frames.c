#include "frames.h"

#include "base/list.h"

#include <errno.h>

static _Thread_local struct prof_list stack;
static _Thread_local bool has_failed;

static struct prof_ompt_frame *frame_at(uint32_t index)
{
    return (struct prof_ompt_frame *)stack.items + index;
}

/* With a frame missing, its end would be taken for another's. So the thread records no more, and
 * what it has open is counted as missing its end. */
static struct prof_ompt_frame *grow(void)
{
    int saved_errno = errno;
    struct prof_ompt_frame *frame = has_failed ? NULL : prof_list_append(&stack, sizeof *frame);
    has_failed = !frame;
    if (has_failed)
        prof_list_free(&stack);
    errno = saved_errno;
    return frame;
}

void prof_ompt_frames_free(void)
{
    prof_list_free(&stack);
}

void prof_ompt_open(struct prof_ompt_frame *frame)
{
    frame->is_open = prof_is_recording();
    if (frame->is_open)
        prof_begin_with(&frame->site->annotation);
}

void prof_ompt_close(struct prof_ompt_frame *frame)
{
    if (frame->is_open)
        prof_end();
    frame->is_open = false;
}

struct prof_ompt_frame *prof_ompt_push(enum prof_ompt_role role, const struct prof_ompt_site *site,
                                       void *subject)
{
    struct prof_ompt_frame *frame = stack.count < stack.capacity ? frame_at(stack.count++) : grow();
    if (!frame)
        return NULL;
    *frame = (struct prof_ompt_frame){.site = site, .subject = subject, .role = role};
    prof_ompt_open(frame);
    return frame;
}

struct prof_ompt_frame *prof_ompt_top(void)
{
    return stack.count ? frame_at(stack.count - 1) : NULL;
}

static struct prof_ompt_frame *search(unsigned roles, const void *subject)
{
    for (unsigned i = stack.count; i-- > 0;) {
        struct prof_ompt_frame *frame = frame_at(i);
        if (frame->role & roles && (!subject || frame->subject == subject))
            return frame;
        if (frame->role & PROF_OMPT_IN_TEAM)
            break;
    }
    return NULL;
}

struct prof_ompt_frame *prof_ompt_innermost(unsigned roles)
{
    return search(roles, NULL);
}

struct prof_ompt_frame *prof_ompt_frame_of_task(const void *task)
{
    return search(PROF_OMPT_RUNS_TASK, task);
}

void prof_ompt_pop(struct prof_ompt_frame *frame)
{
    while (frame && frame_at(stack.count) > frame)
        prof_ompt_close(frame_at(--stack.count));
}

void prof_ompt_pop_tasks_above(struct prof_ompt_frame *frame)
{
    for (unsigned i = frame ? (unsigned)(frame - frame_at(0)) + 1 : 0; i < stack.count; i++)
        if (frame_at(i)->role == PROF_OMPT_RUNS_TASK)
            prof_ompt_pop(frame_at(i));
}
