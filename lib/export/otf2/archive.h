/* A new OTF2 archive and its strings. Definitions are written when they are first needed, and not
 * kept. Failure sticks, so check `err` once after a record. */
#ifndef PROF_EXPORT_OTF2_ARCHIVE_H
#define PROF_EXPORT_OTF2_ARCHIVE_H

#include "base/error.h"
#include "export/export.h"

#include <errno.h>
#include <otf2/otf2.h>
#include <setjmp.h>

struct prof_otf2_archive {
    struct prof_export_job *job;
    OTF2_Archive *handle;
    OTF2_GlobalDefWriter *definitions;
    OTF2_MarkerWriter *markers; /**< NULL until it is needed */
    OTF2_EvtWriter *events;     /**< of the one location that is open */
    jmp_buf *escape;            /**< set while libotf2 closes files */
    uint32_t most_members;      /**< that a group can have */
    uint32_t group_count;
    uint64_t last_ns; /**< the latest time written so far */

    struct prof_strings recent_strings;
    size_t recent_bytes;
    uint32_t forgotten_strings;
    struct prof_bytes repaired;
    char formatted[PROF_MESSAGE_SIZE];

    int err; /**< 0 or a negative errno value, with a message but for -ENOMEM */
};

/** Makes a call into libotf2 unless something has failed, after which its state is not sound. */
#define PROF_OTF2_CALL(archive, call) \
    ((archive)->err ? (void)0 : prof_otf2_check((archive), (call)))

/** Close it either way. It must not move until then. */
void prof_otf2_open(struct prof_otf2_archive *archive, struct prof_export_job *job);

/** Completes the archive unless something has failed, and gives the first failure. */
int prof_otf2_close(struct prof_otf2_archive *archive);

/** Closes `events`, and gives their number. */
uint64_t prof_otf2_close_events(struct prof_otf2_archive *archive, OTF2_LocationRef location);

void prof_otf2_check(struct prof_otf2_archive *archive, OTF2_ErrorCode status);

/** Keeps the first failure. 0 is none. */
static inline void prof_otf2_fail(struct prof_otf2_archive *archive, int err)
{
    if (!archive->err)
        archive->err = err;
}

/** Passes on what an allocation gave, and fails if that is NULL. */
static inline void *prof_otf2_allocated(struct prof_otf2_archive *archive, void *item)
{
    prof_otf2_fail(archive, item ? 0 : -ENOMEM);
    return item;
}

/** As prof_keyed_match(), for a list in which an item's reference is its index. True if the item
 *  is new, and so has yet to be written. After a failure the reference is 0. */
bool prof_otf2_is_new(struct prof_otf2_archive *archive, struct prof_keyed_list *list,
                      const void *key, size_t key_size, size_t item_size, uint32_t *reference);

/** Takes any bytes. NULL counts as empty. */
OTF2_StringRef prof_otf2_string(struct prof_otf2_archive *archive, const char *text);

/** Valid until the next call. */
__attribute__((format(printf, 2, 3))) const char *
prof_otf2_format_text(struct prof_otf2_archive *archive, const char *format, ...);

OTF2_GroupRef prof_otf2_group(struct prof_otf2_archive *archive, const char *name,
                              OTF2_GroupType type, OTF2_Paradigm paradigm, const uint64_t *members,
                              uint32_t count);

enum prof_otf2_marker {
    PROF_OTF2_LOST,
    PROF_OTF2_FLAWED,
    PROF_OTF2_CROWDED
};

/** With OTF2_UNDEFINED_LOCATION, it is about the whole trace. */
void prof_otf2_mark(struct prof_otf2_archive *archive, enum prof_otf2_marker marker,
                    struct prof_period span, OTF2_LocationRef location, const char *text);

/** Whether a folder holds an archive as this writes it, and nothing else. */
bool prof_otf2_is_archive(const char *folder);

#endif
