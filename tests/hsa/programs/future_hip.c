#include "future_hip.h"

#include <errno.h>

#pragma GCC visibility push(default)
future_sum_function hipNeverSeen;
future_launch_function hipGraphLaunch, hipGraphLaunch_spt;
const char *hipGetErrorString(int error);
#pragma GCC visibility pop

int hipNeverSeen(double *sum, int result, float a, uint64_t b, uint64_t c, uint64_t d, uint64_t e,
                 double f, struct future_parcel parcel, uint64_t last)
{
    *sum = a + f + (double)(b + c + d + e + last);
    for (int i = 0; i < 12; i++)
        *sum += (double)parcel.words[i];
    errno = EDOM;
    return result;
}

int hipGraphLaunch(void (*graph)(void), void *stream)
{
    (void)stream;
    graph();
    return 0;
}

int hipGraphLaunch_spt(void (*graph)(void), void *stream)
{
    return hipGraphLaunch(graph, stream);
}

const char *hipGetErrorString(int error)
{
    return error ? "an error" : "no error";
}
