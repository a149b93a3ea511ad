#include "symbols/core/search.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#define SYSTEM_FOLDER "/usr/lib/debug"

/* The folder is `length` bytes of `middle`, between `start` and `end`. */
static bool try_folder(const struct prof_symbol_search *search, const char *start,
                       const char *middle, int length, const char *end)
{
    static const char *const suffixes[] = {"", ".debug"};
    for (size_t i = 0; i < 2; i++) {
        char path[PATH_MAX];
        if (search->build_id && strlen(search->build_id) > 2 &&
            snprintf(path, sizeof path, "%s%.*s%s/.build-id/%.2s/%s%s", start, length, middle, end,
                     search->build_id, search->build_id + 2, suffixes[i]) < PATH_MAX &&
            search->accept(path, search->context))
            return true;
        if (snprintf(path, sizeof path, "%s%.*s%s/%s%s", start, length, middle, end, search->name,
                     suffixes[i]) < PATH_MAX &&
            search->accept(path, search->context))
            return true;
    }
    return false;
}

bool prof_symbol_search(struct prof_symbol_search search)
{
    const char *slash = strrchr(search.path, '/');
    const int own_length = slash ? (int)(slash - search.path) : 0;
    if (!search.name)
        search.name = slash ? slash + 1 : search.path;
    if (slash && (try_folder(&search, "", search.path, own_length, "") ||
                  try_folder(&search, "", search.path, own_length, "/.debug")))
        return true;
    for (const char *folders = search.folders; folders && *folders;) {
        int length = (int)strcspn(folders, ":");
        if (length && try_folder(&search, "", folders, length, ""))
            return true;
        folders += length + (folders[length] == ':');
    }
    return try_folder(&search, SYSTEM_FOLDER, "", 0, "") ||
           (slash && try_folder(&search, SYSTEM_FOLDER, search.path, own_length, ""));
}
