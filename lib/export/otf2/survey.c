#include "export/otf2/survey.h"

#include <errno.h>

enum {
    ENOUGH = 1
};

static int note_kind(struct prof_scan *part, const prof_record *record, void *user)
{
    (void)part;
    struct prof_otf2_survey *survey = user;
    if (record->kind == PROF_KIND_THREAD_CREATE)
        survey->has_creations = true;
    else
        survey->has_samples = true;
    return survey->has_creations && survey->has_samples ? ENOUGH : 0;
}

static uint64_t key_of(struct prof_scan *part, uint32_t thread)
{
    return prof_pair(part->index + 1, thread);
}

static int note_thread(struct prof_scan *part, const prof_record *record, void *user)
{
    struct prof_otf2_survey *survey = user;
    if (survey->latest_thread == key_of(part, record->thread))
        return 0;
    survey->latest_thread = key_of(part, record->thread);
    return prof_map_set(&survey->active_threads, survey->latest_thread, 1) ? 0 : -ENOMEM;
}

int prof_otf2_survey(struct prof_otf2_survey *survey, struct prof_export_job *job)
{
    const struct prof_records_visitor kinds = {
        .kinds = prof_kinds_of_shapes(PROF_SHAPE_BIT(SAMPLE) | PROF_SHAPE_BIT(DEVICE_SAMPLE)) |
                 PROF_KIND_BIT(PROF_KIND_THREAD_CREATE),
        .record = note_kind,
    };
    const struct prof_records_visitor threads = {
        .kinds = prof_kinds_of_shapes(PROF_SHAPE_BIT(REGION) | PROF_SHAPE_BIT(INSTANT) |
                                      PROF_SHAPE_BIT(CALL) | PROF_SHAPE_BIT(DEVICE_WORK) |
                                      PROF_SHAPE_BIT(MESSAGE) | PROF_SHAPE_BIT(SAMPLE)),
        .record = note_thread,
    };
    const int err = prof_export_scan(job, &kinds, survey);
    if (err < 0)
        return err;
    return survey->has_creations ? prof_export_scan(job, &threads, survey) : 0;
}

bool prof_otf2_is_active(const struct prof_otf2_survey *survey, struct prof_scan *part,
                         uint32_t thread)
{
    return prof_map_get(&survey->active_threads, key_of(part, thread)) != 0;
}
