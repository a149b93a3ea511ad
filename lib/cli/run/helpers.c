/* Making the processes beside the command inconspicuous. */
#include "base/file.h"
#include "base/proc.h"
#include "cli/run/run.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

void prof_run_keep_descriptors(const int *kept, size_t count)
{
    struct prof_listing listing;
    prof_list_directory("/proc/self/fd", "", &listing);
    for (size_t i = 0; i < listing.count; i++) {
        int descriptor = (int)strtol(listing.names[i], NULL, 10);
        bool is_kept = descriptor == STDERR_FILENO;
        for (size_t k = 0; k < count; k++)
            is_kept |= descriptor == kept[k];
        if (!is_kept)
            close(descriptor);
    }
    prof_listing_free(&listing);
    /* The standard numbers stay taken, so that nothing of ours is mistaken for a stream. */
    int null;
    while ((null = open("/dev/null", O_RDWR)) >= 0 && null <= STDERR_FILENO)
        continue;
    close(null);
}

char *const *prof_run_retitle(const char *title, char *const *command)
{
    /* They are needed until the process ends. */
    static char **words;
    size_t count = 0;
    while (command[count])
        count++;
    words = calloc(count + 1, sizeof *words);
    bool is_copied = words != NULL;
    for (size_t i = 0; i < count && is_copied; i++)
        is_copied = (words[i] = strdup(command[i])) != NULL;
    prctl(PR_SET_NAME, title);
    struct prof_bytes line = {0};
    if (!is_copied || prof_proc_read(0, "cmdline", &line) != 0)
        return command;
    memset(program_invocation_name, 0, line.size);
    snprintf(program_invocation_name, line.size, "%s", title);
    prof_bytes_free(&line);
    return words;
}
