/* Usage: symbols_look_up FILE HEXADECIMAL_ADDRESS
 * Prints "symbol+offset file:line" as a running program would find them. */
#include "base/text.h"
#include "symbols/core/object.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc != 3 || prof_elfutils_load())
        return 2;
    const int descriptor = open(argv[1], O_RDONLY);
    struct prof_object *object = prof_object_open(descriptor, argv[1], true);
    const uint64_t address = strtoull(argv[2], NULL, 16);
    uint64_t offset = 0;
    const char *file = "?";
    const char *symbol = prof_object_symbol(object, address, &offset);
    const uint32_t line = prof_object_line(object, address, &file);
    printf("%s+%" PRIu64 " %s:%" PRIu32 "\n", symbol ? symbol : "?", symbol ? offset : 0,
           prof_file_name(file), line);
    /* The object's own file, its debug file and the one that dwz shares would have these. */
    for (int i = descriptor; i < descriptor + 3; i++)
        if (fcntl(i, F_GETFD) >= 0)
            printf("descriptor %d is open\n", i);
    prof_object_close(object);
    return 0;
}
