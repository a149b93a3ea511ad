/* OTF2, the trace format of Score-P, Vampir and Scalasca: a folder with two files a location. */
#include "export/otf2/records.h"

#include <pthread.h>
#include <stdlib.h>

struct conversion {
    struct prof_otf2_archive archive;
    struct prof_otf2_definitions definitions;
    struct prof_otf2_system system;
    struct prof_otf2_communicators communicators;
    struct prof_otf2_timeline timeline;
    struct prof_otf2_tracks tracks;
    struct prof_otf2_records records;
};

static int take_record(struct prof_scan *part, const prof_record *record, void *user)
{
    struct conversion *conversion = user;
    if (record->kind >= PROF_KIND_NODE)
        prof_otf2_describe(&conversion->system, part, record);
    else
        prof_otf2_add_record(&conversion->records, part, record);
    return conversion->archive.err;
}

static int end_part(void *user)
{
    struct conversion *conversion = user;
    prof_otf2_end_part(&conversion->records);
    return conversion->archive.err;
}

static int finish(struct conversion *conversion)
{
    prof_otf2_end_part(&conversion->records);
    prof_otf2_timeline_free(&conversion->timeline);
    const uint32_t rank_count = conversion->communicators.rank_count;
    uint64_t *ranks =
        prof_otf2_allocated(&conversion->archive, calloc(rank_count + 1, sizeof *ranks));
    prof_otf2_finish_system(&conversion->system, ranks, ranks ? rank_count : 0);
    prof_otf2_finish_communicators(&conversion->communicators, ranks);
    free(ranks);
    prof_otf2_finish_definitions(&conversion->definitions);
    return prof_otf2_close(&conversion->archive);
}

static int convert(struct prof_export_job *job, const struct prof_otf2_survey *survey)
{
    const struct prof_records_visitor visitor = {
        .kinds = prof_kinds_in_time(),
        .order = PROF_ORDER_BY_THREAD,
        .at_launch = true,
        .record = take_record,
        .end_part = end_part,
    };
    struct conversion conversion = {
        .definitions.archive = &conversion.archive,
        .system.archive = &conversion.archive,
        .communicators.definitions = &conversion.definitions,
        .timeline = {&conversion.archive, &conversion.system, &conversion.communicators,
                     .uses_contexts = survey->has_samples},
        .tracks = {.timeline = &conversion.timeline, .by_track.folder = job->destination->scratch},
        .records = {&conversion.archive, &conversion.definitions, &conversion.timeline,
                    &conversion.tracks, .survey = survey},
    };
    prof_otf2_open(&conversion.archive, job);
    if (!conversion.archive.err)
        prof_otf2_fail(&conversion.archive, prof_export_scan(job, &visitor, &conversion));
    return finish(&conversion);
}

static int write_otf2(struct prof_export_job *job)
{
    struct prof_otf2_survey survey = {0};
    int err = prof_otf2_survey(&survey, job);
    /* libotf2 has one error handler for the whole process. */
    static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&one_at_a_time);
    if (!err)
        err = convert(job, &survey);
    pthread_mutex_unlock(&one_at_a_time);
    prof_map_free(&survey.active_threads);
    return err;
}

const struct prof_export_format prof_otf2_format = {
    .name = "otf2",
    .output = {PROF_DESTINATION_FOLDER, prof_otf2_is_archive},
    .write = write_otf2,
    .is_binary = true,
};
