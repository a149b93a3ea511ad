#include "analysis/symbol_file.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#define SYSTEM_FOLDER "/usr/lib/debug"

struct search {
    const char *name;
    const char *build_id;
    bool (*accept)(const char *candidate, void *context);
    void *context;
};

static bool try_folder(const struct search *search, const char *folder, int length)
{
    static const char *const suffixes[] = {"", ".debug"};
    for (size_t i = 0; i < 2; i++) {
        char path[PATH_MAX];
        if (search->build_id && strlen(search->build_id) > 2 &&
            snprintf(path, sizeof path, "%.*s/.build-id/%.2s/%s%s", length, folder,
                     search->build_id, search->build_id + 2, suffixes[i]) < PATH_MAX &&
            search->accept(path, search->context))
            return true;
        if (snprintf(path, sizeof path, "%.*s/%s%s", length, folder, search->name, suffixes[i]) <
                PATH_MAX &&
            search->accept(path, search->context))
            return true;
    }
    return false;
}

bool prof_symbol_search(const char *path, const char *build_id, const char *folders,
                        bool (*accept)(const char *candidate, void *context), void *context)
{
    const char *slash = strrchr(path, '/');
    struct search search = {slash ? slash + 1 : path, build_id, accept, context};
    if (slash && try_folder(&search, path, (int)(slash - path)))
        return true;
    while (folders && *folders) {
        int length = (int)strcspn(folders, ":");
        if (length && try_folder(&search, folders, length))
            return true;
        folders += length + (folders[length] == ':');
    }
    return try_folder(&search, SYSTEM_FOLDER, (int)strlen(SYSTEM_FOLDER));
}
