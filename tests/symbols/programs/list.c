/* Usage: [BUILD_ID=HEX] [START_UNIX_NS=N] [ISOLATE=1] [SPARE_DESCRIPTORS=N]
 *        symbols_list FILE <ADDRESSES
 * Prints the functions at each hexadecimal address, outermost first, as "outer;inner|ORIGIN OF
 * INNER", and then the symbolizer's problems, and a line if it holds a descriptor. */
#include "base/isolation.h"
#include "symbols/binary.h"
#include "symbols/core/object.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

enum {
    MOST_DESCRIPTORS = 256
};

static int count_descriptors(void)
{
    int count = 0;
    for (int i = 0; i < MOST_DESCRIPTORS; i++)
        count += fcntl(i, F_GETFD) >= 0;
    return count;
}

/* Equal texts must have one address. */
static bool is_pooled(const struct prof_symbols *symbols, const char *text)
{
    return !text || prof_strings_find(&symbols->strings, text) == text;
}

static void leave_descriptors(long spare)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    for (limit.rlim_cur = 0; fcntl((int)limit.rlim_cur, F_GETFD) >= 0 || spare-- > 0;)
        limit.rlim_cur++;
    setrlimit(RLIMIT_NOFILE, &limit);
}

int main(int argc, char **argv)
{
    struct prof_symbols *symbols = prof_symbols_create();
    const char *start = getenv("START_UNIX_NS");
    const prof_part_info part = {.path = "",
                                 .hostname = "",
                                 .start_unix_ns = start ? strtoull(start, NULL, 10) : UINT64_MAX};
    const prof_module_info module = {.id = 1, .path = argv[1], .build_id = getenv("BUILD_ID")};
    int failed = argc != 2 || !symbols || prof_symbols_add_part(symbols, 0, &part) ||
                 prof_symbols_add_module(symbols, 0, &module);
    if (!failed && getenv("ISOLATE"))
        prof_symbols_isolate(symbols, prof_run_apart);
    prof_elfutils_load();
    const int descriptors = count_descriptors();
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    const char *spare = getenv("SPARE_DESCRIPTORS");
    if (spare)
        leave_descriptors(strtol(spare, NULL, 10));
    for (char line[64]; !failed && fgets(line, sizeof line, stdin);) {
        const struct prof_location *locations;
        const uint64_t frame = PROF_MAKE_FRAME(1, strtoull(line, NULL, 16));
        int count = prof_symbols_resolve(symbols, 0, frame, &locations);
        failed = count < 1 || !is_pooled(symbols, locations->function) ||
                 !is_pooled(symbols, locations->module) || !is_pooled(symbols, locations->file);
        while (count-- > 0)
            printf("%s%s", locations[count].function, count ? ";" : "|");
        printf("%s\n", !failed && locations[0].origin ? locations[0].origin : "");
    }
    for (size_t i = 0; !failed && prof_symbols_problem(symbols, i); i++)
        printf("note: %s\n", prof_symbols_problem(symbols, i));
    /* LeakSanitizer opens files at exit. */
    setrlimit(RLIMIT_NOFILE, &limit);
    if (count_descriptors() != descriptors)
        puts("holds a descriptor");
    prof_symbols_destroy(symbols);
    return failed;
}
