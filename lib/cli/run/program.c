/* Warns of a program that no library can be preloaded into, since it would be recorded only in
 * part. */
#include "base/file.h"
#include "cli/run/run.h"
#include "report/text/output.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool prof_run_locate(const char *program, char path[PATH_MAX])
{
    const char *folders = getenv("PATH");
    if (strchr(program, '/'))
        return snprintf(path, PATH_MAX, "%s", program) < PATH_MAX;
    while (folders && *folders) {
        int length = (int)strcspn(folders, ":");
        snprintf(path, PATH_MAX, "%.*s%s%s", length, folders, length ? "/" : "", program);
        if (access(path, X_OK) == 0)
            return true;
        folders += length + (folders[length] == ':');
    }
    return false;
}

static const char *obstacle(int descriptor)
{
    ElfW(Ehdr) header;
    struct stat file;
    if (fstat(descriptor, &file) != 0 ||
        prof_read_at(descriptor, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return NULL;
    if ((file.st_mode & S_ISUID && file.st_uid != getuid()) ||
        (file.st_mode & S_ISGID && file.st_gid != getgid()))
        return "changes its user or group";
    if (header.e_ident[EI_CLASS] != ELFCLASS64)
        return "is a 32-bit program";
    for (unsigned i = 0; i < header.e_phnum; i++) {
        ElfW(Phdr) segment;
        uint64_t offset = header.e_phoff + i * sizeof segment;
        if (prof_read_at(descriptor, &segment, sizeof segment, offset) != sizeof segment ||
            segment.p_type == PT_INTERP)
            return NULL;
    }
    return "is linked statically";
}

void prof_run_warn_if_unreachable(const char *program)
{
    const char *option = prof_run_needs_preload();
    char path[PATH_MAX];
    int descriptor =
        option && prof_run_locate(program, path) ? prof_open(path, O_RDONLY | O_NONBLOCK) : -1;
    if (descriptor < 0)
        return;
    const char *why = obstacle(descriptor);
    close(descriptor);
    if (why)
        prof_tell("%s %s, so nothing is preloaded; %s works only if it links that part of prof "
                  "and starts a session",
                  program, why, option);
}
