#include "export/otf2/archive.h"

#include "analysis/run/scan.h"
#include "base/error.h"
#include "base/escaping.h"
#include "base/file.h"

#include <stdio.h>
#include <stdlib.h>

/* The name that Score-P gives, and so the one that Scalasca looks for. */
#define ARCHIVE_NAME "traces"

enum {
    /* A definition must fit in a chunk, and libotf2 allows this much for a member of a group. */
    BYTES_PER_MEMBER = 10,
    LOCATIONS_PER_PART = 64,
    LEAST_DEFINITION_CHUNK = 1 << 20,
    /* Arguments may have any number of distinct values. */
    MOST_RECENT_BYTES = 8 << 20,
    BYTES_PER_RECENT_STRING = 64
};

/* What cannot be freed stays reachable, so that a leak checker still finds real leaks. */
static volatile struct prof_otf2_archive abandoned;

void prof_otf2_check(struct prof_otf2_archive *archive, OTF2_ErrorCode status)
{
    if (status <= OTF2_SUCCESS || archive->err)
        return;
    const char *name = archive->job->destination->name;
    const int cause = errno;
    if (status == OTF2_ERROR_MEM_FAULT || status == OTF2_ERROR_MEM_ALLOC_FAILED)
        archive->err = -ENOMEM;
    else if (cause && status >= OTF2_ERROR_E2BIG && status <= OTF2_ERROR_EXDEV)
        archive->err = PROF_FAIL_SYSTEM(cause, "cannot write %s", name);
    else
        archive->err = PROF_FAIL(EIO, "cannot write %s: libotf2 says: %s", name,
                                 OTF2_Error_GetDescription(status));
}

/* Some failures, such as that of closing a file, are told only this way. */
static OTF2_ErrorCode note_error(void *user, const char *file, uint64_t line, const char *function,
                                 OTF2_ErrorCode status, const char *format, va_list arguments)
{
    (void)file, (void)line, (void)function, (void)format, (void)arguments;
    struct prof_otf2_archive *archive = user;
    prof_otf2_check(archive, status);
    if (archive->err && archive->escape)
        longjmp(*archive->escape, 1);
    return status;
}

/* After a failed write, libotf2 3.0 crashes when it closes the file. So a failed archive is never
 * closed, and a call that writes and then closes is left as soon as it fails. */
static void close_safely(struct prof_otf2_archive *archive,
                         OTF2_ErrorCode (*closing)(struct prof_otf2_archive *archive))
{
    jmp_buf escape;
    archive->escape = &escape;
    if (!setjmp(escape))
        PROF_OTF2_CALL(archive, closing(archive));
    archive->escape = NULL;
}

static OTF2_FlushType always_flush(void *user, OTF2_FileType type, OTF2_LocationRef location,
                                   void *writer, bool is_final)
{
    (void)user, (void)type, (void)location, (void)writer, (void)is_final;
    return OTF2_FLUSH;
}

/* Each writer gets one chunk. Being refused a second makes it flush the first. */
static void *give_chunk(void *user, OTF2_FileType type, OTF2_LocationRef location, void **chunk,
                        uint64_t size)
{
    (void)user, (void)type, (void)location;
    return *chunk ? NULL : (*chunk = malloc(size));
}

static void free_chunk(void *user, OTF2_FileType type, OTF2_LocationRef location, void **chunk,
                       bool is_final)
{
    (void)user, (void)type, (void)location, (void)is_final;
    free(*chunk);
    *chunk = NULL;
}

void prof_otf2_open(struct prof_otf2_archive *archive, struct prof_export_job *job)
{
    static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = always_flush};
    static const OTF2_MemoryCallbacks memory = {give_chunk, free_chunk};
    const prof_run_info run = prof_scan_selected_run(job->run->reader, NULL);
    uint64_t chunk = (uint64_t)run.part_count * LOCATIONS_PER_PART * BYTES_PER_MEMBER;
    chunk = prof_lesser(prof_greater(chunk, LEAST_DEFINITION_CHUNK), OTF2_CHUNK_SIZE_MAX);
    *archive = (struct prof_otf2_archive){.job = job,
                                          .most_members = (uint32_t)(chunk / BYTES_PER_MEMBER)};

    OTF2_Error_RegisterCallback(note_error, archive);
    /* A reader holds a chunk of events for every location, so those are as small as can be. */
    OTF2_Archive *handle = archive->handle = prof_otf2_allocated(
        archive,
        OTF2_Archive_Open(job->destination->path, ARCHIVE_NAME, OTF2_FILEMODE_WRITE,
                          OTF2_CHUNK_SIZE_MIN, chunk, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE));
    PROF_OTF2_CALL(archive, OTF2_Archive_SetFlushCallbacks(handle, &flushing, NULL));
    PROF_OTF2_CALL(archive, OTF2_Archive_SetMemoryCallbacks(handle, &memory, NULL));
    PROF_OTF2_CALL(archive, OTF2_Archive_SetSerialCollectiveCallbacks(handle));
    const char *creator = prof_otf2_format_text(archive, "prof %d.%d.%d", PROF_VERSION_MAJOR,
                                                PROF_VERSION_MINOR, PROF_VERSION_PATCH);
    PROF_OTF2_CALL(archive, OTF2_Archive_SetCreator(handle, creator));
    PROF_OTF2_CALL(archive, OTF2_Archive_OpenEvtFiles(handle));
    PROF_OTF2_CALL(archive, OTF2_Archive_OpenDefFiles(handle));
    if (!archive->err)
        archive->definitions =
            prof_otf2_allocated(archive, OTF2_Archive_GetGlobalDefWriter(handle));
}

static OTF2_ErrorCode close_events(struct prof_otf2_archive *archive)
{
    return OTF2_Archive_CloseEvtWriter(archive->handle, archive->events);
}

uint64_t prof_otf2_close_events(struct prof_otf2_archive *archive, OTF2_LocationRef location)
{
    uint64_t count = 0;
    PROF_OTF2_CALL(archive, OTF2_EvtWriter_GetNumberOfEvents(archive->events, &count));
    close_safely(archive, close_events);
    if (archive->err)
        return 0;
    /* It has no definitions of its own, but readers complain without a file for them. */
    OTF2_DefWriter *own =
        prof_otf2_allocated(archive, OTF2_Archive_GetDefWriter(archive->handle, location));
    PROF_OTF2_CALL(archive, OTF2_Archive_CloseDefWriter(archive->handle, own));
    return count;
}

static OTF2_ErrorCode close_archive(struct prof_otf2_archive *archive)
{
    return OTF2_Archive_Close(archive->handle);
}

int prof_otf2_close(struct prof_otf2_archive *archive)
{
    const struct prof_run *run = archive->job->run;
    PROF_OTF2_CALL(archive, OTF2_GlobalDefWriter_WriteClockProperties(
                                archive->definitions, 1000000000, 0, archive->last_ns,
                                run->origin_ns + run->timeline.unix_offset_ns));
    PROF_OTF2_CALL(archive, OTF2_Archive_CloseEvtFiles(archive->handle));
    PROF_OTF2_CALL(archive, OTF2_Archive_CloseDefFiles(archive->handle));
    close_safely(archive, close_archive);
    if (archive->err)
        abandoned = *archive;
    OTF2_Error_RegisterCallback(NULL, NULL);
    prof_strings_free(&archive->recent_strings);
    prof_bytes_free(&archive->repaired);
    return archive->err;
}

bool prof_otf2_is_new(struct prof_otf2_archive *archive, struct prof_keyed_list *list,
                      const void *key, size_t key_size, size_t item_size, uint32_t *reference)
{
    const uint32_t known = list->list.count;
    const char *item =
        prof_otf2_allocated(archive, prof_keyed_match(list, key, key_size, item_size));
    *reference = item ? (uint32_t)((size_t)(item - (char *)list->list.items) / item_size) : 0;
    return list->list.count > known;
}

/* Readers decode UTF-8, and print what they find to terminals. */
static const char *repair(struct prof_otf2_archive *archive, const char *text)
{
    prof_bytes_clear(&archive->repaired);
    prof_append_escaped(&archive->repaired, text, PROF_FOR_TERMINAL);
    const char *repaired = prof_bytes_as_text(&archive->repaired);
    prof_otf2_fail(archive, archive->repaired.failed ? -ENOMEM : 0);
    return repaired;
}

OTF2_StringRef prof_otf2_string(struct prof_otf2_archive *archive, const char *text)
{
    struct prof_strings *recent = &archive->recent_strings;
    if (archive->recent_bytes > MOST_RECENT_BYTES) {
        archive->forgotten_strings += prof_strings_count(recent);
        archive->recent_bytes = 0;
        prof_strings_free(recent);
        if (archive->forgotten_strings > UINT32_MAX - MOST_RECENT_BYTES && !archive->err)
            archive->err = PROF_FAIL(E2BIG, "the run has more distinct texts than OTF2 can number");
    }
    text = text ? text : "";
    const uint32_t known = prof_strings_count(recent);
    uint32_t number = 0;
    prof_otf2_fail(archive, prof_strings_number(recent, text, &number));
    const OTF2_StringRef string = archive->forgotten_strings + number - 1;
    if (number > known) {
        archive->recent_bytes += strlen(text) + BYTES_PER_RECENT_STRING;
        PROF_OTF2_CALL(archive, OTF2_GlobalDefWriter_WriteString(archive->definitions, string,
                                                                 repair(archive, text)));
    }
    return string;
}

const char *prof_otf2_format_text(struct prof_otf2_archive *archive, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(archive->formatted, sizeof archive->formatted, format, arguments);
    va_end(arguments);
    return archive->formatted;
}

OTF2_GroupRef prof_otf2_group(struct prof_otf2_archive *archive, const char *name,
                              OTF2_GroupType type, OTF2_Paradigm paradigm, const uint64_t *members,
                              uint32_t count)
{
    if (count > archive->most_members && !archive->err)
        archive->err = PROF_FAIL(E2BIG,
                                 "a group of %u locations is past the limit of %u; "
                                 "export fewer with --rank or --thread",
                                 count, archive->most_members);
    const OTF2_StringRef string = prof_otf2_string(archive, name);
    PROF_OTF2_CALL(archive, OTF2_GlobalDefWriter_WriteGroup(
                                archive->definitions, archive->group_count, string, type, paradigm,
                                OTF2_GROUP_FLAG_NONE, count, members));
    return archive->group_count++;
}

static void begin_markers(struct prof_otf2_archive *archive)
{
    static const struct {
        const char *category;
        OTF2_MarkerSeverity severity;
    } types[] = {
        [PROF_OTF2_LOST] = {"lost events", OTF2_SEVERITY_HIGH},
        [PROF_OTF2_FLAWED] = {"flawed events", OTF2_SEVERITY_LOW},
        [PROF_OTF2_CROWDED] = {"overlapping events", OTF2_SEVERITY_NONE},
    };
    archive->markers = prof_otf2_allocated(archive, OTF2_Archive_GetMarkerWriter(archive->handle));
    for (uint32_t i = 0; i < sizeof types / sizeof *types; i++)
        PROF_OTF2_CALL(archive,
                       OTF2_MarkerWriter_WriteDefMarker(archive->markers, i, "prof",
                                                        types[i].category, types[i].severity));
}

void prof_otf2_mark(struct prof_otf2_archive *archive, enum prof_otf2_marker marker,
                    struct prof_period span, OTF2_LocationRef location, const char *text)
{
    if (!archive->markers && !archive->err)
        begin_markers(archive);
    const bool is_global = location == OTF2_UNDEFINED_LOCATION;
    PROF_OTF2_CALL(archive,
                   OTF2_MarkerWriter_WriteMarker(
                       archive->markers, prof_export_time(archive->job->run, span.start_ns),
                       span.end_ns - span.start_ns, marker,
                       is_global ? OTF2_MARKER_SCOPE_GLOBAL : OTF2_MARKER_SCOPE_LOCATION, location,
                       repair(archive, text)));
}

static bool is_top_file(const char *name)
{
    return strcmp(name, ARCHIVE_NAME) == 0 || strcmp(name, ARCHIVE_NAME ".otf2") == 0 ||
           strcmp(name, ARCHIVE_NAME ".def") == 0 || strcmp(name, ARCHIVE_NAME ".marker") == 0;
}

static bool is_location_file(const char *name)
{
    const char *suffix = name + strspn(name, "0123456789");
    return suffix > name && (strcmp(suffix, ".evt") == 0 || strcmp(suffix, ".def") == 0);
}

bool prof_otf2_is_archive(const char *folder)
{
    char *locations = prof_path_join(folder, ARCHIVE_NAME);
    bool is_archive = locations && prof_folder_holds_only(folder, is_top_file) &&
                      prof_folder_holds_only(locations, is_location_file);
    free(locations);
    return is_archive;
}
