#include "sources/causal/progress.h"

#include "base/sanitizers.h"
#include "base/sync.h"
#include "sources/causal/names.h"

#include <errno.h>
#include <string.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct prof_progress_points known;

static struct prof_progress_point *find_or_add(const char *name)
{
    for (size_t i = 0; i < known.count; i++)
        if (strcmp(known.points[i].name, name) == 0)
            return &known.points[i];
    const char *kept = known.count < PROF_CAUSAL_MAX_POINTS ? prof_causal_keep_name(name) : NULL;
    if (!kept) {
        known.has_overflowed = true;
        return NULL;
    }
    known.points[known.count] = (struct prof_progress_point){.name = kept};
    return &known.points[known.count++];
}

void prof_progress_count(const char *name, struct prof_causal_moment moment)
{
    prof_lock(&mutex);
    struct prof_progress_point *point = find_or_add(name);
    if (point) {
        point->visits++;
        if (moment.time_ns >= point->latest.time_ns)
            point->latest = moment;
    }
    prof_unlock(&mutex);
}

void prof_progress_visit(const char *name)
{
    struct prof_causal_moment moment;
    if (!prof_delays_settle(&moment))
        return;
    int saved_errno = errno;
    prof_sanitizer_enter_unordered();
    prof_progress_count(name ? name : "(null)", moment);
    prof_sanitizer_leave_unordered();
    errno = saved_errno;
}

void prof_progress_read(struct prof_progress_points *copy)
{
    prof_lock(&mutex);
    *copy = known;
    prof_unlock(&mutex);
}

void prof_progress_reset(void)
{
    prof_lock(&mutex);
    known.count = 0;
    known.has_overflowed = false;
    prof_unlock(&mutex);
}

void prof_progress_forget(void)
{
    pthread_mutex_init(&mutex, NULL);
}
