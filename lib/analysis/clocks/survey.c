/* Which parts of a run share a clock; see prof_timeline_survey().
 *
 * The calendar time less the monotonic time is the same for all processes on one clock, since the
 * kernel slews both alike. On one host it differs only by a time namespace, a step of the calendar,
 * or a process that lost the CPU between reading the two. */
#include "analysis/clocks/timeline.h"
#include "analysis/run/scan.h"

#include <errno.h>
#include <prof/message.h>
#include <stdlib.h>

enum {
    /* Calendar offsets this close are one clock's. */
    SAME_NS = 200000,
    /* These may be one clock's, which is left to the messages to refute. */
    SIMILAR_NS = 250000000,
    MEASUREMENTS_IN_RUN = 1 << 20,
    FEWEST_MEASUREMENTS_KEPT = 32
};

struct part {
    const char *machine; /* where the part was written */
    const char *host;    /* what it describes, which differs only for a writer's */
    int64_t calendar_ns;
    int64_t rank;
    struct prof_alignment measured;
    uint64_t error_ns;
    uint32_t index;
    /* Each is a number that parts with the same, or a similar, calendar offset share. */
    uint32_t same;
    uint32_t similar;
};

static const struct prof_packed_type part_type = {
    sizeof(struct part),
    .texts = {PROF_PACKED(struct part, machine), PROF_PACKED(struct part, host)}};

static int add_measurements(const struct prof_catalog *catalog, struct part *part)
{
    const prof_clock_offset_info *offset;
    int err = 0;
    for (uint32_t i = 0; !err && (offset = prof_catalog_at(catalog, PROF_KIND_CLOCK_OFFSET, i));
         i++) {
        part->error_ns = prof_greater(part->error_ns, offset->error_ns);
        err = prof_alignment_add(&part->measured, offset->time_ns, offset->job_time_ns);
    }
    return err;
}

static void pack_clock(const struct prof_scan *scan, struct part *part, struct prof_bytes *bytes)
{
    part->index = scan->index;
    part->rank = prof_catalog_rank_of(&scan->catalog, 0);
    part->machine = scan->info.hostname;
    part->calendar_ns = (int64_t)(scan->info.start_unix_ns - scan->info.start_ns);
    const char *saved = prof_catalog_metadata(&scan->catalog, PROF_SAVED_CLOCK_KEY);
    if (saved) {
        char *rest = NULL;
        part->calendar_ns = strtoll(saved, &rest, 10);
        part->machine = rest + (*rest == ' ');
    }
    const prof_node_info *node = prof_catalog_at(&scan->catalog, PROF_KIND_NODE, 0);
    part->host = node && node->hostname && *node->hostname ? node->hostname : part->machine;
    prof_pack_item(bytes, NULL, &part_type, part);
    prof_alignment_pack(&part->measured, bytes);
}

static int pack_part(const struct prof_timeline *timeline, prof_reader *reader, uint32_t index,
                     struct prof_bytes *bytes)
{
    const prof_query query = {
        .kinds = PROF_KIND_BIT(PROF_KIND_CLOCK_OFFSET) | PROF_KIND_BIT(PROF_KIND_METADATA) |
                 PROF_KIND_BIT(PROF_KIND_NODE) | PROF_KIND_BIT(PROF_KIND_PROCESS),
    };
    struct prof_run run = {.reader = reader};
    struct prof_scan scan;
    struct part part = {0};
    int err = prof_scan_open(&scan, &run, index, NULL);
    if (!err)
        err = prof_scan_records(&scan, query, NULL, NULL);
    if (!err)
        err = add_measurements(&scan.catalog, &part);
    if (!err) {
        const uint64_t share = MEASUREMENTS_IN_RUN / timeline->part_count;
        prof_alignment_thin(&part.measured,
                            (uint32_t)prof_greater(share, FEWEST_MEASUREMENTS_KEPT));
        pack_clock(&scan, &part, bytes);
    }
    prof_alignment_free(&part.measured);
    prof_scan_close(&scan);
    return err;
}

static int read_parts(struct prof_timeline *timeline, prof_reader *reader,
                      const struct prof_team *team, struct part *parts)
{
    const uint64_t count = timeline->part_count;
    struct prof_bytes bytes = {0};
    int err = 0;
    for (uint64_t i = count * team->member / team->size;
         i < count * (team->member + 1) / team->size && !err; i++)
        err = pack_part(timeline, reader, (uint32_t)i, &bytes);
    if (!err)
        err = prof_team_concatenate(team, &bytes);
    struct prof_unpacking from = {prof_input_of(bytes.data, bytes.size), &timeline->hosts, false};
    for (uint32_t i = 0; i < count && !err; i++) {
        prof_unpack_item(&from, &part_type, &parts[i]);
        parts[i].measured = (struct prof_alignment){0}; /* its points were the sender's */
        prof_alignment_unpack(&parts[i].measured, &from);
    }
    if (!err)
        err = prof_unpack_result(&from);
    prof_bytes_free(&bytes);
    return err;
}

static int by_calendar(const void *left, const void *right)
{
    const struct part *a = left;
    const struct part *b = right;
    if (a->machine != b->machine)
        return strcmp(a->machine, b->machine);
    return (a->calendar_ns > b->calendar_ns) - (a->calendar_ns < b->calendar_ns);
}

/* Parts without a rank come last, and after them those whose status is lost. */
static int by_rank(const void *left, const void *right)
{
    const struct part *a = left;
    const struct part *b = right;
    if (!*a->machine != !*b->machine)
        return *a->machine ? -1 : 1;
    if (a->rank != b->rank)
        return (uint64_t)a->rank < (uint64_t)b->rank ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

/* Without ranks there are no messages to ask, and a step of the calendar is the likelier cause. */
static void group_by_calendar(struct part *parts, uint32_t count)
{
    bool has_ranks = false;
    for (uint32_t i = 0; i < count; i++)
        has_ranks |= parts[i].rank >= 0;
    qsort(parts, count, sizeof *parts, by_calendar);
    for (uint32_t i = 1; i < count; i++) {
        const struct part *before = &parts[i - 1];
        uint64_t apart_ns = (uint64_t)parts[i].calendar_ns - (uint64_t)before->calendar_ns;
        if (parts[i].machine != before->machine)
            apart_ns = UINT64_MAX;
        else if (!has_ranks)
            apart_ns = 0;
        parts[i].same = apart_ns <= SAME_NS ? before->same : i;
        parts[i].similar = apart_ns <= SIMILAR_NS ? before->similar : i;
    }
    qsort(parts, count, sizeof *parts, by_rank);
}

/* The ranks of a node are all given the offsets that one of them measured. */
static bool has_same_offsets(const struct prof_alignment *a, const struct prof_alignment *b)
{
    const struct prof_alignment_point *of_a = a->points.items;
    const struct prof_alignment_point *of_b = b->points.items;
    bool same = a->points.count == b->points.count;
    for (uint32_t i = 0; i < a->points.count && same; i++)
        same = of_a[i].run_ns - of_a[i].own_ns == of_b[i].run_ns - of_b[i].own_ns;
    return same;
}

static int place_by_calendar(struct prof_clock *clock, const struct part *part,
                             const struct prof_clock *reference, const struct part *first)
{
    const uint64_t offset_ns = (uint64_t)part->calendar_ns - (uint64_t)first->calendar_ns +
                               (uint64_t)prof_clock_offset_ns(reference);
    clock->method = PROF_CLOCK_CALENDAR;
    return prof_alignment_shift(&clock->alignment, (int64_t)offset_ns);
}

/* It takes over the part's measurements. */
static int add_clock(struct prof_timeline *timeline, struct part *part, const struct part *first)
{
    struct prof_clock *clock = prof_list_append(&timeline->clocks, sizeof *clock);
    if (!clock)
        return -ENOMEM;
    *clock = (struct prof_clock){
        .span = PROF_PERIOD_NONE,
        .host = part->host,
        .rank = part->rank,
        .twin = timeline->clocks.count - 1,
    };
    const struct prof_list points = part->measured.points;
    if (!points.count)
        return part == first
                   ? 0
                   : place_by_calendar(clock, part, prof_timeline_clock(timeline, 0), first);
    const struct prof_alignment_point *measured = points.items;
    clock->method = PROF_CLOCK_MEASURED;
    clock->alignment = (struct prof_alignment){points, .extends_drift = true};
    clock->span = (struct prof_period){measured[0].own_ns, measured[points.count - 1].own_ns};
    part->measured = (struct prof_alignment){0};
    return 0;
}

/* Both lists hold the index of a clock, plus 1. */
struct groups {
    struct prof_keyed_list same;    /* by part.same and the host */
    struct prof_keyed_list similar; /* by part.similar */
};

static int find_clock(struct prof_timeline *timeline, struct groups *groups, struct part *part,
                      const struct part *first, uint32_t *index)
{
    const bool is_measured = part->measured.points.count;
    if (part != first && !*part->machine && !is_measured) {
        *index = 0;
        return 0;
    }
    const uint64_t key = prof_mix((uintptr_t)part->host) + part->same;
    uint32_t *same = prof_keyed_obtain(&groups->same, key, sizeof *same);
    uint32_t *similar = prof_keyed_obtain(&groups->similar, part->similar, sizeof *similar);
    if (!same || !similar)
        return -ENOMEM;
    if (*same &&
        (!is_measured ||
         has_same_offsets(&prof_timeline_clock(timeline, *same - 1)->alignment, &part->measured))) {
        *index = *same - 1;
        return 0;
    }
    if (add_clock(timeline, part, first))
        return -ENOMEM;
    *index = timeline->clocks.count - 1;
    *same = *same ? *same : *index + 1;
    *similar = *similar ? *similar : *index + 1;
    if (!is_measured)
        prof_timeline_clock(timeline, *index)->twin = *similar - 1;
    return 0;
}

static int find_clocks(struct prof_timeline *timeline, struct part *parts)
{
    struct groups groups = {0};
    int err = 0;
    group_by_calendar(parts, timeline->part_count);
    for (uint32_t i = 0; i < timeline->part_count && !err; i++) {
        uint32_t *index = &timeline->clock_of_part[parts[i].index];
        err = find_clock(timeline, &groups, &parts[i], parts, index);
        if (err)
            break;
        struct prof_clock *clock = prof_timeline_clock(timeline, *index);
        clock->parts++;
        clock->error_ns = prof_greater(clock->error_ns, parts[i].error_ns);
    }
    if (!err)
        timeline->unix_offset_ns = (uint64_t)parts->calendar_ns -
                                   (uint64_t)prof_clock_offset_ns(prof_timeline_clock(timeline, 0));
    prof_keyed_free(&groups.same);
    prof_keyed_free(&groups.similar);
    return err;
}

int prof_timeline_survey(struct prof_timeline *timeline, prof_reader *reader,
                         const struct prof_team *team)
{
    const uint32_t count = timeline->part_count = prof_scan_selected_run(reader, NULL).part_count;
    if (count < 2) {
        const prof_part_info only = prof_scan_part_info(reader, 0);
        timeline->unix_offset_ns = only.start_unix_ns - only.start_ns;
        return 0;
    }
    struct part *parts = calloc(count, sizeof *parts);
    timeline->clock_of_part = calloc(count, sizeof *timeline->clock_of_part);
    int err =
        parts && timeline->clock_of_part ? read_parts(timeline, reader, team, parts) : -ENOMEM;
    if (!err)
        err = find_clocks(timeline, parts);
    for (uint32_t i = 0; parts && i < count; i++)
        prof_alignment_free(&parts[i].measured);
    free(parts);
    return err;
}
