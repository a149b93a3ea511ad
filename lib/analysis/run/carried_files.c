#include "analysis/run/carried_files.h"

#include "base/file.h"
#include "base/module_copy.h"
#include "symbols/saved_names.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* The file `name` of the folder `from`/`up`. One that `to` has already is left as it is. */
static int copy_file(const char *from, const char *up, const char *to, const char *name)
{
    char source[PATH_MAX];
    char target[PATH_MAX];
    if (snprintf(source, sizeof source, "%s/%s/%s", from, up, name) >= PATH_MAX ||
        snprintf(target, sizeof target, "%s/%s", to, name) >= PATH_MAX)
        return -ENAMETOOLONG;
    const int input = prof_open(source, O_RDONLY);
    if (input < 0)
        return 0;
    const int output = prof_open(target, O_WRONLY | O_CREAT | O_EXCL);
    int err = output >= 0 || output == -EEXIST ? 0 : output;
    char block[64 * 1024];
    ssize_t size;
    for (uint64_t at = 0;
         output >= 0 && !err && (size = prof_read_at(input, block, sizeof block, at)) > 0;
         at += (uint64_t)size)
        err = prof_write_at(output, block, (size_t)size, at);
    if (output >= 0)
        close(output);
    close(input);
    return err;
}

int prof_carried_files_copy(const char *part_path, const char *store, const char *run)
{
    char *run_folder = prof_path_join(store, run);
    char *old_store = prof_path_join(part_path, "../..");
    int err = run_folder && old_store
                  ? copy_file(part_path, "..", run_folder, PROF_SAVED_NAMES_FILE)
                  : -ENOMEM;
    struct prof_listing copies = {0};
    if (!err && prof_list_directory(old_store, PROF_MODULE_COPY_PREFIX, &copies) == -ENOMEM)
        err = -ENOMEM;
    for (size_t i = 0; i < copies.count && !err; i++)
        err = copy_file(old_store, ".", store, copies.names[i]);
    prof_listing_free(&copies);
    free(run_folder);
    free(old_store);
    return err;
}
