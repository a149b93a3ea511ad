/* Folded stacks, for flame graphs: a line for each path, with its nanoseconds.
 *
 * Regions stand at the top, as in the report's tree. Time that is not theirs to add to has roots of
 * its own, in brackets.
 */
#include "analysis/profile/profile.h"
#include "analysis/samples/stack.h"
#include "base/escaping.h"
#include "export/export.h"

#include <errno.h>

enum {
    /* Each line repeats its path, so the output grows with the square of the depth. */
    DEEPEST = 4096,
    /* Past these, the sums so far are written out. Readers add up the lines of one path. */
    MOST_PATHS = 1 << 17,
    MOST_PATH_BYTES = 16 << 20
};

struct folded {
    struct prof_export_job *job;
    struct prof_bytes path;
    struct prof_stack stack;
    struct prof_strings paths;
    struct prof_list sums; /* by the number of the path */
    size_t path_bytes;
};

/* Readers take a number at the end of a path for a second count, unless a space follows it. */
static bool ends_in_number(const char *name)
{
    size_t end = strlen(name);
    while (end && name[end - 1] == ' ')
        end--;
    size_t start = end;
    while (start && strchr("0123456789.", name[start - 1]))
        start--;
    return start && start < end && name[start - 1] == ' ';
}

static void extend(struct prof_bytes *path, const char *name)
{
    if (path->size)
        prof_append(path, ";");
    if (!name)
        name = PROF_UNNAMED;
    prof_append_escaped(path, name, PROF_FOR_FOLDED);
    if (!*name)
        prof_append(path, "\"\"");
    else if (ends_in_number(name))
        prof_append(path, " ");
}

static int put_line(struct prof_export_job *job, const char *path, uint64_t ns)
{
    if (!ns)
        return 0;
    prof_append(&job->out, path);
    prof_append(&job->out, " ");
    prof_append_unsigned(&job->out, ns);
    prof_append(&job->out, "\n");
    return prof_export_flush_if_full(job);
}

static int put_path(struct folded *folded, const struct prof_profile *profile,
                    const struct prof_region_row *rows, uint32_t index)
{
    uint32_t names[DEEPEST];
    uint32_t count = 0;
    for (uint32_t at = index + 1; at && count < DEEPEST; at = rows[at - 1].parent)
        names[count++] = rows[at - 1].name;
    prof_bytes_clear(&folded->path);
    while (count)
        extend(&folded->path, prof_strings_text(&profile->strings, names[--count]));
    const struct prof_region_row *row = &rows[index];
    const char *path = prof_bytes_as_text(&folded->path);
    if (folded->path.failed)
        return -ENOMEM;
    return put_line(folded->job, path, row->depth + 1 < DEEPEST ? row->self_ns : row->total_ns);
}

static int put_regions(struct folded *folded, const struct prof_profile *profile)
{
    struct prof_region_rows tree = {0};
    int err = prof_profile_regions(profile, PROF_VIEW_TREE, &tree);
    const struct prof_region_row *rows = tree.rows.items;
    bool is_too_deep = false;
    for (uint32_t i = 0; i < tree.rows.count && !err; i++) {
        if (rows[i].depth < DEEPEST)
            err = put_path(folded, profile, rows, i);
        else
            is_too_deep = true;
    }
    folded->job->counts.events += tree.rows.count;
    prof_region_rows_free(&tree);
    if (!err && is_too_deep)
        err = prof_run_note(folded->job->run,
                            "regions below %d levels count for the one above them.", DEEPEST);
    return err;
}

static int put_sums(struct folded *folded)
{
    const uint64_t *sums = folded->sums.items;
    int err = 0;
    for (uint32_t i = 1; i < folded->sums.count && !err; i++)
        err = put_line(folded->job, prof_strings_text(&folded->paths, i), sums[i]);
    prof_strings_free(&folded->paths);
    prof_list_free(&folded->sums);
    folded->path_bytes = 0;
    return err;
}

static int add_to_path(struct folded *folded, uint64_t ns)
{
    uint32_t number = 0;
    const char *path = prof_bytes_as_text(&folded->path);
    if (folded->path.failed || prof_strings_number(&folded->paths, path, &number))
        return -ENOMEM;
    if (number >= folded->sums.count)
        folded->path_bytes += folded->path.size;
    uint64_t *sum = prof_list_reach(&folded->sums, number, sizeof *sum);
    if (!sum)
        return -ENOMEM;
    prof_capped_add(sum, ns);
    return number < MOST_PATHS && folded->path_bytes < MOST_PATH_BYTES ? 0 : put_sums(folded);
}

static void start_path(struct prof_bytes *path, const char *root, const char *region)
{
    prof_bytes_clear(path);
    extend(path, root);
    if (region)
        extend(path, region);
}

static int add_sample(struct folded *folded, struct prof_scan *part, const prof_cpu_sample *sample)
{
    if (prof_stack_resolve(&folded->stack, part->run->symbols, part->index, sample))
        return -ENOMEM;
    /* Without the region, so that a function's samples stay together. */
    start_path(&folded->path, "[cpu samples]", NULL);
    for (uint32_t i = 0; i < folded->stack.locations.count; i++)
        extend(&folded->path, prof_stack_at(&folded->stack, i)->function);
    return add_to_path(folded, prof_greater(sample->period_ns, 1));
}

static int add_event(struct prof_scan *part, const prof_record *record, void *user)
{
    struct folded *folded = user;
    struct prof_view event;
    prof_catalog_view(&part->catalog, record, &event);
    if (event.kind->shape == PROF_SHAPE_SAMPLE)
        return add_sample(folded, part, (const prof_cpu_sample *)record);
    start_path(&folded->path, event.kind->shape == PROF_SHAPE_RANGE ? "[ranges]" : "[gpu]",
               event.region);
    extend(&folded->path, event.name);
    return add_to_path(folded, event.span.end_ns - event.span.start_ns);
}

static int write_folded(struct prof_export_job *job)
{
    const struct prof_records_visitor visitor = {
        .kinds = prof_kinds_of_shapes(PROF_SHAPE_BIT(SAMPLE) | PROF_SHAPE_BIT(DEVICE_WORK) |
                                      PROF_SHAPE_BIT(RANGE)),
        .record = add_event,
    };
    struct folded folded = {.job = job};
    struct prof_profile *profile = prof_profile_create(job->run);
    int err = profile ? prof_profile_read(profile) : -ENOMEM;
    if (!err)
        err = put_regions(&folded, profile);
    const uint64_t region_paths = job->counts.events;
    if (!err)
        err = prof_export_scan(job, &visitor, &folded);
    if (!err) {
        job->counts.events += region_paths;
        job->counts.health = profile->health;
        err = put_sums(&folded);
    }
    prof_profile_destroy(profile);
    prof_bytes_free(&folded.path);
    prof_stack_free(&folded.stack);
    prof_strings_free(&folded.paths);
    prof_list_free(&folded.sums);
    return err;
}

const struct prof_export_format prof_folded_format = {
    .name = "folded",
    .write = write_folded,
    .takes_summaries = true,
};
