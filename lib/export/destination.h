/* Output that appears whole or not at all.
 *
 * It is built in a hidden folder beside its place, and moved there at the end. A failure removes
 * that folder, and leaves what was in the place before. Calls return 0 or a negative errno value,
 * with a message.
 */
#ifndef PROF_EXPORT_DESTINATION_H
#define PROF_EXPORT_DESTINATION_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

enum prof_destination_type {
    PROF_DESTINATION_STREAM, /**< written to `descriptor`; may also be "-", a pipe or a device */
    PROF_DESTINATION_FILE,   /**< the caller creates `path` */
    PROF_DESTINATION_FOLDER  /**< the caller fills `path`, which is there and empty */
};

struct prof_destination_rules {
    enum prof_destination_type type;
    /** Whether a folder that is not empty holds nothing but earlier output. NULL: none does. */
    bool (*may_replace)(const char *folder);
};

struct prof_destination {
    const char *name; /**< for messages */
    struct prof_destination_rules rules;
    int descriptor;
    char path[PATH_MAX];    /**< where it is built; empty if it goes straight to its place */
    char scratch[PATH_MAX]; /**< a folder for temporary files */
    char place[PATH_MAX];
};

/** `name` must outlast the destination. It is refused if it lies inside one of `stores`, which
 *  is NULL or ends with NULL. After a failure there is nothing to close. */
int prof_destination_open(struct prof_destination *destination, const char *name,
                          struct prof_destination_rules rules, const char *const *stores);

/** -EPIPE if the reader of a pipe has gone. */
int prof_destination_write(const struct prof_destination *destination, const void *data,
                           size_t size);

/** Puts the output in its place. Close it afterwards either way. */
int prof_destination_commit(struct prof_destination *destination);

/** Discards what has not been committed. */
void prof_destination_close(struct prof_destination *destination);

/** Whether `belongs` accepts each name in a folder. With NULL, whether the folder is empty. */
bool prof_folder_holds_only(const char *folder, bool (*belongs)(const char *name));

#endif
