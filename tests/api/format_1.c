/* A store of format 1 opens, whole, in every later version. Never make the fixture again: it stands
 * for the stores that users have. */
#include "helpers/all.h"

#include <string.h>

static const char *unpack(const char *name)
{
    const char *archive = scratch_text(PROF_TESTS_DIR "/fixtures/%s.tar.gz", name);
    assert_exit_status(RUN("tar", "--no-same-owner", "-C", scratch_dir(), "-xzf", archive), 0);
    return scratch_path("%s.prof", name);
}

static const char *unpack_fixture(void)
{
    return unpack("format-1");
}

static void mix(uint64_t *digest, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        *digest = (*digest ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
}

static void mix_text(uint64_t *digest, const char *text)
{
    mix(digest, text, strlen(text) + 1);
}

static void mix_args(uint64_t *digest, const prof_arg *args, size_t count)
{
    for (const prof_arg *arg = args; arg < args + count; arg++) {
        mix_text(digest, arg->key);
        mix(digest, &arg->type, sizeof arg->type);
        if (arg->type == PROF_ARG_STRING)
            mix_text(digest, arg->value.s);
        else
            mix(digest, &arg->value, sizeof arg->value);
    }
}

/* Fields that are zero are left out, so that those added later do not change the digest. */
static void mix_field(uint64_t *digest, const prof_record *record, const prof_field *field)
{
    const char *place = (const char *)record + field->offset;
    uint64_t words[2] = {0};
    memcpy(words, place, field->type == PROF_FIELD_U32 ? 4 : 8);
    if (!words[0])
        return;
    const void *pointer = (const void *)(uintptr_t)words[0];
    if (field->type >= PROF_FIELD_ARGS)
        memcpy(&words[1], place + 8, 8);
    mix_text(digest, field->name);
    if (field->type == PROF_FIELD_ARGS)
        mix_args(digest, pointer, words[1]);
    else if (field->type == PROF_FIELD_U64S)
        mix(digest, pointer, words[1] * sizeof(uint64_t));
    else if (field->type >= PROF_FIELD_NAME)
        mix_text(digest, pointer);
    else
        mix(digest, words, sizeof *words);
}

static void mix_batch(const prof_batch *batch, void *digest)
{
    PROF_BATCH_FOREACH (record, batch) {
        const prof_schema *schema = prof_kind_schema(record->kind);
        const uint32_t fields[] = {record->kind, record->flags, record->thread, record->agent};
        uint8_t header[sizeof fields];
        mix(digest, memcpy(header, fields, sizeof fields), sizeof header);
        for (uint32_t i = 0; i < schema->field_count; i++)
            mix_field(digest, record, &schema->fields[i]);
    }
}

Test(format_1, every_field_of_every_record_reads_as_it_always_has)
{
    const struct {
        const char *run;
        uint64_t digest;
    } runs[] = {
        {"lmdb", UINT64_C(0x8d61d6ca40e4009e)},   {"log", UINT64_C(0x8d61d6ca40e4009e)},
        {"killed", UINT64_C(0xce0a295c43830f6f)}, {"summary", UINT64_C(0x6f8f3e499e24dbc8)},
        {"budget", UINT64_C(0x3b1a29c72208d0a5)}, {"job", UINT64_C(0x1c8c52e64f287cab)},
    };
    const char *store = unpack_fixture();
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        uint64_t digest = 0;
        read_store(store, runs[i].run, NULL, mix_batch, &digest);
        cr_expect_eq(digest, runs[i].digest, "%s: 0x%016jx", runs[i].run, (uintmax_t)digest);
    }
}

Test(format_1, holds_what_was_written_in_both_layouts)
{
    const char *store = unpack_fixture();
    for (int is_log = 0; is_log <= 1; is_log++) {
        struct tally tally = tally_query(store, is_log ? "log" : "lmdb", NULL);
        ASSERT_EQ(tally.states[PROF_PART_COMPLETE], 1);
        ASSERT_EQ(tally_named(&tally, "outer"), 400);
        ASSERT_EQ(tally_named(&tally, "inner"), 800);
        ASSERT_EQ(tally.dropped, 3);
        for (uint32_t kind = PROF_KIND_MARK; kind <= PROF_KIND_DISPATCH_COUNTER; kind++)
            ASSERT_EQ(tally.kinds[kind], 1);
        for (uint32_t kind = PROF_KIND_NODE; kind <= PROF_KIND_SOURCE; kind++)
            ASSERT_EQ(tally.kinds[kind], 1);
    }
}

Test(format_1, rings_pins_and_late_names_still_read)
{
    const char *store = unpack_fixture();
    struct tally killed = tally_query(store, "killed", NULL);
    ASSERT_EQ(killed.states[PROF_PART_INTERRUPTED], 1);
    ASSERT_EQ(tally_named(&killed, "solve"), 500);
    ASSERT_EQ(tally_named(&killed, "last"), 1);
    ASSERT_EQ(killed.open, 2);

    struct tally budget = tally_query(store, "budget", NULL);
    ASSERT_EQ(budget.events + budget.losses[PROF_LOSS_EVICTED], 60002);
    ASSERT_EQ(tally_named(&budget, "pinned"), 1);
    ASSERT_CONTAINS(budget.names[TALLY_NAMES - 1].name, "name 3");
    ASSERT_EQ(budget.dropped, 0);
}

Test(format_1, a_job_has_its_messages_samples_and_experiments)
{
    struct tally job = tally_query(unpack_fixture(), "job", NULL);
    ASSERT_EQ(job.states[PROF_PART_COMPLETE], 2);
    ASSERT_EQ(job.kinds[PROF_KIND_MESSAGE], 40);
    const uint32_t once_a_rank[] = {
        PROF_KIND_CPU_SAMPLE,      PROF_KIND_THREAD_CREATE, PROF_KIND_CAUSAL_EXPERIMENT,
        PROF_KIND_CAUSAL_PRESENCE, PROF_KIND_MODULE,        PROF_KIND_COMMUNICATOR,
        PROF_KIND_CLOCK_OFFSET};
    for (size_t i = 0; i < COUNT_OF(once_a_rank); i++)
        ASSERT_EQ(job.kinds[once_a_rank[i]], 2);
}

/* Written through LMDB 1.0.1: a hundred flushes of ten regions, which fill several leaves, and then
 * a frame that has pages of its own. A tree that cannot be walked would count as damage. */
Test(format_1, reads_as_whole_in_the_files_of_lmdb_1_0)
{
    const char *store = unpack("lmdb-1.0");
    struct tally tally = tally_store(store);
    ASSERT_EQ(tally.states[PROF_PART_COMPLETE], 1);
    ASSERT_EQ(tally_named(&tally, "small"), 1000);
    ASSERT_EQ(tally_named(&tally, "large"), 10000);
    ASSERT_EQ(tally.kinds[PROF_KIND_LOSS], 0);
}
