/* Links without the library, and evaluates no argument. */
#define PROF_DISABLE
#include <prof/causal.h>

int main(int argc, char **argv)
{
    int given = argc;
    prof_causal_sync_begin();
    prof_progress(argv[--argc]);
    prof_causal_sync_end();
    return argc != given;
}
