/* The record of what really happened, in a file so that it outlasts the process. */
#include "internal.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int descriptor = -1;

static _Noreturn void give_up(void)
{
    perror("the journal of the simulated GPUs");
    abort();
}

void journal_open(void)
{
    const char *path = getenv(SIMULATED_JOURNAL);
    if (!path || descriptor >= 0)
        return;
    descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (descriptor < 0)
        give_up();
}

void journal_add(const struct journal_entry *entry)
{
    if (descriptor >= 0 && write(descriptor, entry, sizeof *entry) != sizeof *entry)
        give_up();
}
