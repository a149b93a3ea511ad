#include "recorder/events.h"

#include <sys/epoll.h>
#include <unistd.h>

void prof_perf_event_watch(struct prof_tracee_event *event, int descriptor, uint64_t token)
{
    event->position = 0;
    /* Events may keep a quarter of the descriptors; the store and /proc need the rest. Without its
     * descriptor an event lives on through its mapping, and is read at each tick. */
    if (descriptor >= prof_tracer.descriptor_limit / 4) {
        close(descriptor);
        return;
    }
    event->descriptor = descriptor;
    epoll_ctl(prof_tracer.epoll, EPOLL_CTL_ADD, descriptor,
              &(struct epoll_event){.events = EPOLLIN, .data.u64 = token});
}

void prof_perf_event_unwatch(struct prof_tracee_event *event)
{
    if (!event->descriptor)
        return;
    /* The mapping keeps the event open, so closing alone would leave it in the set. */
    epoll_ctl(prof_tracer.epoll, EPOLL_CTL_DEL, event->descriptor, NULL);
    close(event->descriptor);
    event->descriptor = 0;
}

void prof_perf_event_close(struct prof_tracee_event *event)
{
    prof_perf_event_unwatch(event);
    if (event->buffer.control)
        prof_perf_buffer_unmap(&event->buffer);
    event->buffer.control = NULL;
}
