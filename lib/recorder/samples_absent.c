/* For a build without CPU sampling, which has no setting that asks for it. */
#include "recorder/samples.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

bool prof_recorder_cannot_sample(const struct prof_settings *settings)
{
    return false;
}

const struct prof_sampling *prof_sampling_for(const struct prof_identity *identity)
{
    return NULL;
}

uint64_t prof_samples_next_time(struct prof_sample_cursor *cursor)
{
    return PROF_FOREVER;
}

/* clang-format off */
void prof_samples_open(struct prof_tracee_thread *thread) {}
void prof_samples_stop(struct prof_tracee_thread *thread) {}
void prof_samples_close(struct prof_tracee_thread *thread) {}
void prof_samples_note_mapping(struct prof_tracee *tracee, const struct prof_perf_mapping *mapping) {}
void prof_samples_note_maps(struct prof_tracee *tracee, const char *text) {}
void prof_samples_take(struct prof_sample_cursor *cursor, const struct prof_context *context) {}
void prof_samples_describe_source(struct prof_tracee *tracee) {}
void prof_samples_free_code(struct prof_code *code) {}
/* clang-format on */

/* NOLINTEND(misc-unused-parameters) */
