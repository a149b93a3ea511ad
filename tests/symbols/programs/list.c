/* Usage: [BUILD_ID=HEX] [START_UNIX_NS=N] symbols_list FILE <ADDRESSES
 * Prints the functions at each hexadecimal address, outermost first, as "outer;inner|ORIGIN OF
 * INNER", and then the symbolizer's problems. */
#include "symbols/symbols.h"

#include <stdio.h>
#include <stdlib.h>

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
    for (char line[64]; !failed && fgets(line, sizeof line, stdin);) {
        const struct prof_location *locations;
        const uint64_t frame = PROF_MAKE_FRAME(1, strtoull(line, NULL, 16));
        int count = prof_symbols_resolve(symbols, 0, frame, &locations);
        failed = count < 1;
        while (count-- > 0)
            printf("%s%s", locations[count].function, count ? ";" : "|");
        printf("%s\n", !failed && locations[0].origin ? locations[0].origin : "");
    }
    for (size_t i = 0; !failed && prof_symbols_problem(symbols, i); i++)
        printf("note: %s\n", prof_symbols_problem(symbols, i));
    prof_symbols_destroy(symbols);
    return failed;
}
