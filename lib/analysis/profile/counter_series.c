#include "analysis/profile/counter_series.h"

#include <errno.h>
#include <math.h>

struct latest {
    bool exists;
    uint64_t time_ns;
    double value;
};

int prof_counter_series_advance(struct prof_counter_series *series, const struct prof_view *reading,
                                struct prof_growth *growth)
{
    *growth = (struct prof_growth){0};
    struct latest *latest = prof_keyed_obtain(
        &series->latest, prof_pair(reading->counter, reading->agent), sizeof *latest);
    if (!latest)
        return -ENOMEM;
    if (!isfinite(reading->value) || reading->span.start_ns < latest->time_ns)
        return 0;
    if (latest->exists && reading->value >= latest->value)
        *growth = (struct prof_growth){reading->value - latest->value,
                                       reading->span.start_ns - latest->time_ns};
    *latest = (struct latest){true, reading->span.start_ns, reading->value};
    return 0;
}
