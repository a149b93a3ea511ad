/* Thread traces as rocprofv3 leaves them, for ROCprof Compute Viewer and AMD's decoder: a file for
 * each shader engine of a dispatch, and one for each code object.
 *
 * The viewer takes all code objects of a folder, by their ids. Those are private to a part, so
 * several parts get a folder each.
 */
#include "analysis/findings/rules.h"
#include "analysis/thread_trace/reading.h"
#include "base/error.h"
#include "base/file.h"
#include "base/json.h"
#include "export/export.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <prof/gpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define INDEX_NAME "index.json"

struct name {
    char text[192]; /* within the output */
};

struct att {
    struct prof_export_job *job;
    struct prof_map parts; /* the indices of those with traces */
    struct prof_trace_totals totals;
    struct prof_bytes index;
    struct prof_json json;

    /* Of the present part. */
    struct prof_trace_files files;
    char folder[48]; /* with its slash, or empty */
};

static struct name name_of_trace(const struct att *att, const struct prof_trace_key *key)
{
    struct name name;
    snprintf(name.text, sizeof name.text, "%s%" PRIu64 "_%u_shader_engine_%u_%" PRIu64 ".att",
             att->folder, key->pid, key->agent, key->shader_engine, key->dispatch);
    return name;
}

static struct name name_of_image(const struct att *att, uint64_t id)
{
    const struct prof_scan *scan = att->files.scan;
    const prof_code_object_info *object =
        prof_catalog_get(&scan->catalog, PROF_KIND_CODE_OBJECT, (uint32_t)id);
    const prof_agent_info *agent =
        prof_catalog_get(&scan->catalog, PROF_KIND_AGENT, object->header.agent);
    char architecture[32] = "gpu";
    if (agent->architecture)
        sscanf(agent->architecture, "%31[a-z0-9]", architecture);
    struct name name;
    snprintf(name.text, sizeof name.text, "%s%" PRIu64 "_%s_code_object_id_%" PRIu64 ".out",
             att->folder, (uint64_t)prof_scan_owner(scan, object->process).process.pid,
             architecture, id);
    return name;
}

static int result_of_writing(const struct att *att, int err)
{
    return err ? PROF_FAIL_SYSTEM(-err, "cannot write %s", att->job->destination->name) : 0;
}

/* No file stays open, since any number of them may be unfinished. */
static int write_at(const struct att *att, const char *name, const void *data, size_t size,
                    uint64_t offset)
{
    char *path = prof_path_join(att->job->destination->path, name);
    const int descriptor = path ? prof_open(path, O_WRONLY | O_CREAT) : -ENOMEM;
    free(path);
    if (descriptor < 0)
        return result_of_writing(att, descriptor);
    const int err = prof_write_at(descriptor, data, size, offset);
    return result_of_writing(att, close(descriptor) && !err ? -errno : err);
}

static int write_piece(const struct prof_trace_piece *piece, void *user)
{
    const struct att *att = user;
    const struct name name = piece->trace ? name_of_trace(att, &piece->trace->key)
                                          : name_of_image(att, piece->image->code_object);
    return write_at(att, name.text, piece->data, piece->size, piece->file->copied_bytes);
}

static void add_to_index(struct att *att, const struct prof_stored_trace *trace)
{
    const struct prof_scan *scan = att->files.scan;
    const int64_t rank = prof_catalog_rank_of(&scan->catalog, trace->thread);
    const struct name file = name_of_trace(att, &trace->key);
    const struct name image = name_of_image(att, trace->code_object);
    const bool has_image = prof_trace_files_image(&att->files, trace->code_object);
    struct prof_json *json = &att->json;
    prof_json_begin_row(json);
    prof_json_text(json, "file", trace->file.bytes ? file.text : NULL);
    prof_json_text(json, "kernel", trace->kernel);
    prof_json_text(json, "region", trace->region);
    prof_json_count_if(json, "rank", rank >= 0, (uint64_t)rank);
    prof_json_text(json, "agent_name",
                   prof_catalog_label(&scan->catalog, PROF_KIND_AGENT, trace->key.agent));
    prof_json_count(json, "agent", trace->key.agent);
    prof_json_count(json, "dispatch", trace->key.dispatch);
    prof_json_count(json, "shader_engine", trace->key.shader_engine);
    prof_json_count(json, "time_ns",
                    prof_export_time(scan->run, prof_align(&scan->alignment, trace->time_ns)));
    prof_json_count(json, "bytes", trace->file.bytes);
    prof_json_count(json, "total_bytes", trace->file.total_bytes);
    prof_json_text(json, "code_object_file", has_image ? image.text : NULL);
    prof_json_end_row(json);
}

static int make_folder(struct att *att)
{
    const struct prof_scan *scan = att->files.scan;
    const int64_t rank =
        prof_catalog_rank_of(&scan->catalog, prof_trace_files_at(&att->files, 0)->thread);
    if (rank >= 0)
        snprintf(att->folder, sizeof att->folder, "rank-%" PRId64 "-part-%u/", rank, scan->index);
    else
        snprintf(att->folder, sizeof att->folder, "part-%u/", scan->index);
    char *path = prof_path_join(att->job->destination->path, att->folder);
    const int err = path ? prof_make_directories(path) : -ENOMEM;
    free(path);
    return result_of_writing(att, err);
}

static int write_files(struct att *att)
{
    int err = att->parts.count > 1 ? make_folder(att) : 0;
    if (!err)
        err = prof_trace_files_copy(&att->files, write_piece, att);
    for (uint32_t i = 0; i < att->files.traces.count; i++)
        add_to_index(att, prof_trace_files_at(&att->files, i));
    return err ? err : prof_trace_totals_add_files(&att->totals, &att->files);
}

static int write_part(struct prof_scan *scan, void *user)
{
    struct att *att = user;
    if (!prof_map_get(&att->parts, scan->index))
        return 0;
    att->files = (struct prof_trace_files){.scan = scan};
    int err = prof_scan_records(scan, (prof_query){.kinds = PROF_KINDS_DESCRIPTIONS}, NULL, NULL);
    if (!err)
        err = prof_trace_files_find(&att->files);
    if (!err && att->files.traces.count)
        err = write_files(att);
    prof_trace_files_free(&att->files);
    return err;
}

static int note_part(struct prof_scan *scan, const prof_record *record, void *user)
{
    (void)record;
    return prof_map_set(&((struct att *)user)->parts, scan->index, 1) ? 0 : -ENOMEM;
}

static int refuse_empty(const struct prof_export_job *job)
{
    if (job->counts.summarised)
        return PROF_FAIL(ENODATA, "summary mode keeps no thread traces; record without it");
    if (!prof_filter_is_empty(&job->run->filter))
        return PROF_FAIL(ENODATA, "no thread trace passes the filters");
    return PROF_FAIL(ENODATA,
                     "the run holds no thread traces; prof run --gpu-thread-trace records them");
}

static int note_faults(const struct att *att)
{
    struct prof_findings findings = {0};
    prof_find_trace_faults(&findings, &att->totals);
    int err = findings.error;
    for (uint32_t i = 0; i < findings.list.count && !err; i++)
        err = prof_run_note(att->job->run, "%s", prof_finding_at(&findings, i)->message);
    prof_findings_free(&findings);
    return err;
}

static int write_att(struct prof_export_job *job)
{
    struct att att = {.job = job, .json = {.out = &att.index, .is_indented = true}};
    const struct prof_records_visitor survey = {.kinds = PROF_KIND_BIT(PROF_KIND_THREAD_TRACE),
                                                .record = note_part};
    int err = prof_export_scan(job, &survey, &att);
    if (!err && !att.parts.count)
        err = refuse_empty(job);
    prof_json_begin_array(&att.json, NULL);
    if (!err)
        err = prof_scan_parts(job->run, &job->run->strings, write_part, &att);
    prof_json_end_array(&att.json);
    if (!err)
        err = att.index.failed ? -ENOMEM
                               : write_at(&att, INDEX_NAME, att.index.data, att.index.size, 0);
    if (!err)
        err = note_faults(&att);
    prof_map_free(&att.parts);
    prof_trace_totals_free(&att.totals);
    prof_bytes_free(&att.index);
    return err;
}

static bool matches(const char *name, const char *pattern)
{
    return fnmatch(pattern, name, FNM_EXTMATCH) == 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): it goes down one level. */
static bool holds_only_ours(const char *folder, bool is_top)
{
    struct prof_listing listing = {0};
    bool holds = folder && prof_list_directory(folder, "", &listing) == 0;
    bool has_index = false;
    for (size_t i = 0; holds && i < listing.count; i++) {
        const char *name = listing.names[i];
        has_index |= strcmp(name, INDEX_NAME) == 0;
        if (is_top && matches(name, "?(rank-*-)part-*")) {
            char *part = prof_path_join(folder, name);
            holds = holds_only_ours(part, false);
            free(part);
        } else {
            holds = matches(name, "@(.|..|*_shader_engine_*.att|*_code_object_id_*.out)") ||
                    (is_top && strcmp(name, INDEX_NAME) == 0);
        }
    }
    prof_listing_free(&listing);
    /* Without the index, it may be rocprofv3's. */
    return holds && has_index == is_top;
}

static bool is_earlier_export(const char *folder)
{
    return holds_only_ours(folder, true);
}

const struct prof_export_format prof_att_format = {
    .name = "att",
    .output = {PROF_DESTINATION_FOLDER, is_earlier_export},
    .write = write_att,
    .is_binary = true,
};
