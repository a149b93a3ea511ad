/* The smallest program that records. Afterwards: prof report minimal.prof */
#include <prof/prof.h>
#include <stdio.h>

int main(void)
{
    prof_session *session;
    prof_session_opts opts = {.size = sizeof opts, .store = "minimal.prof"};
    if (prof_session_create(&opts, &session) || prof_session_start(session)) {
        fprintf(stderr, "minimal: %s\n", prof_last_error());
        return 1;
    }

    double sum = 0;
    PROF_BEGIN("series");
    for (int block = 0; block < 100; block++) {
        PROF_BEGIN("block");
        for (int i = block * 10000; i < (block + 1) * 10000; i++)
            sum += (i % 2 ? -4.0 : 4.0) / (2 * i + 1);
        PROF_END();
    }
    PROF_END();
    printf("pi is about %.5f\n", sum);

    return prof_session_destroy(session) ? 1 : 0;
}
