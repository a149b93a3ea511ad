/* prof_writer_put_batch(). */
#include "helpers/all.h"

#include <stdio.h>

enum {
    REGIONS = 1000
};

static prof_batch fill(prof_region regions[REGIONS], const char *name, uint64_t start_ns)
{
    for (uint64_t i = 0; i < REGIONS; i++)
        regions[i] = (prof_region){.header = {.size = sizeof *regions, .kind = PROF_KIND_REGION},
                                   .start_ns = start_ns + 10 * i,
                                   .end_ns = start_ns + 10 * i + i % 7,
                                   .name = name};
    return (prof_batch){.records = regions, .bytes = REGIONS * sizeof *regions};
}

Test(writer_batches, a_name_may_change_at_its_address_between_batches)
{
    const char *store = scratch_path("store");
    prof_writer *writer = open_writer(WRITER_OPTS(.store = store), 1);
    static prof_region regions[REGIONS];
    char name[16];
    for (int i = 0; i < 3; i++) {
        snprintf(name, sizeof name, "step %d", i % 2);
        prof_batch batch = fill(regions, name, (uint64_t)i * 100000);
        size_t count = 0;
        ASSERT_OK(prof_writer_put_batch(writer, &batch, &count));
        ASSERT_EQ(count, REGIONS);
    }
    ASSERT_OK(prof_writer_close(writer));
    struct tally tally = tally_store(store);
    ASSERT_EQ(tally_named(&tally, "step 0"), 2 * REGIONS);
    ASSERT_EQ(tally_named(&tally, "step 1"), REGIONS);
}

Test(writer_batches, stop_at_the_first_refused_record)
{
    const char *store = scratch_path("store");
    prof_writer *writer = open_writer(WRITER_OPTS(.store = store), 1);
    static prof_region regions[REGIONS];
    size_t count = 0;

    prof_batch batch = fill(regions, "work", 0);
    regions[700].track = 9;
    ASSERT_FAILS(prof_writer_put_batch(writer, &batch, &count), -ENOENT);
    ASSERT_CONTAINS(prof_last_error(), "track 9");
    ASSERT_EQ(count, 700);

    regions[30].name = NULL;
    ASSERT_FAILS(prof_writer_put_batch(writer, &batch, &count), -EINVAL);
    ASSERT_EQ(count, 30);

    regions[5].header.size = 0;
    ASSERT_FAILS(prof_writer_put_batch(writer, &batch, &count), -EINVAL);
    ASSERT_EQ(count, 5);

    batch.bytes = 2 * sizeof *regions - 8;
    ASSERT_FAILS(prof_writer_put_batch(writer, &batch, &count), -EINVAL);
    ASSERT_EQ(count, 1);
    ASSERT_FAILS(prof_writer_put_batch(writer, NULL, NULL), -EINVAL);

    ASSERT_OK(prof_writer_close(writer));
    ASSERT_EQ(tally_store(store).events, 700 + 30 + 5 + 1);
}

static void copy_batch(const prof_batch *batch, void *writer)
{
    REQUIRE(prof_writer_put_batch(writer, batch, NULL) == 0);
}

/* Order and every field that a region of this test has. */
static void digest_batch(const prof_batch *batch, void *user)
{
    uint64_t *digest = user;
    PROF_BATCH_FOREACH (record, batch) {
        const prof_region *region = (const prof_region *)record;
        const uint64_t fields[] = {region->start_ns, region->end_ns,    region->depth,
                                   region->line,     region->arg_count, (uint8_t)region->name[0]};
        for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
            *digest = *digest * 1000003 + fields[i];
    }
}

Test(writer_batches, from_a_callback_make_the_store_that_the_session_does)
{
    const char *stores[] = {scratch_path("direct"), scratch_path("copied")};
    prof_writer *writer = open_writer(WRITER_OPTS(.store = stores[1]), 0);
    prof_session *session = NULL;
    prof_session_opts opts = {.size = sizeof opts, .store = stores[0]};
    prof_buffer_opts buffer = {.size = sizeof buffer, .callback = copy_batch, .user = writer};
    ASSERT_OK(prof_session_create(&opts, &session));
    ASSERT_OK(prof_buffer_create(session, &buffer, NULL));
    ASSERT_OK(prof_session_start(session));
    for (int i = 0; i < 20000; i++) {
        PROF_SCOPE("outer");
        PROF_SCOPE("inner");
        if (i % 1000 == 0)
            prof_arg_int("i", i);
    }
    ASSERT_OK(prof_session_destroy(session));
    ASSERT_OK(prof_writer_close(writer));

    uint64_t digests[2] = {0};
    prof_query regions = {.size = sizeof regions, .kinds = PROF_KIND_BIT(PROF_KIND_REGION)};
    for (int i = 0; i < 2; i++)
        read_store(stores[i], NULL, &regions, digest_batch, &digests[i]);
    ASSERT_EQ(tally_store(stores[1]).events, 40000);
    ASSERT_EQ(digests[1], digests[0]);
}
