#include "analysis/profile/follower.h"

#include "analysis/run/scan.h"

#include <errno.h>
#include <prof/session.h>
#include <string.h>

/* A reader knows only the parts that existed when it was opened, so each group of newcomers is
 * followed through the reader that first saw it. */
struct feed {
    prof_reader *own_reader; /* NULL if an earlier feed owns it */
    prof_cursor *cursor;
    uint32_t first_part;
    struct prof_list parts; /* prof_profile_part */
};

/* Takes over `parts`, which are those before the part `end`. */
static int add_feed(struct prof_follower *follower, struct prof_list *parts, uint32_t end)
{
    if (!parts->count)
        return 0;
    struct feed *feed = prof_list_append(&follower->feeds, sizeof *feed);
    if (!feed)
        return -ENOMEM;
    *feed = (struct feed){
        .own_reader = follower->reader_is_shared ? NULL : follower->reader,
        .first_part = end - parts->count,
        .parts = *parts,
    };
    *parts = (struct prof_list){0};
    follower->reader_is_shared = true;

    const prof_query query = {
        .size = sizeof query,
        .first_part = feed->first_part,
        .part_count = feed->parts.count,
        .flags = PROF_QUERY_FOLLOW,
    };
    return prof_cursor_open(follower->reader, &query, &feed->cursor);
}

/* Counts the part's state, and adds it to `newcomers` if it is to be followed from now on. */
static int meet_part(struct prof_follower *follower, uint32_t index, struct prof_list *newcomers)
{
    struct prof_profile *profile = follower->profile;
    prof_part_info info = prof_scan_part_info(follower->reader, index);
    if (!prof_filter_may_take_part(profile->filter, info.rank))
        return add_feed(follower, newcomers, index);
    prof_health_add_part(&profile->health, &info);

    /* A summary reaches a following cursor only when it is final. It is small, though. */
    follower->rereads |=
        !follower->feeds.count && !newcomers->count && (info.flags & PROF_SESSION_SUMMARY);
    if (follower->rereads)
        return 0;

    uint32_t known = prof_strings_count(&follower->known_paths);
    uint32_t number = 0;
    if (prof_strings_number(&follower->known_paths, info.path, &number))
        return -ENOMEM;
    if (number <= known)
        return add_feed(follower, newcomers, index);

    struct prof_profile_part *part = prof_list_append(newcomers, sizeof *part);
    return part ? prof_profile_begin_part(part, profile, index) : -ENOMEM;
}

static int look_for_parts(struct prof_follower *follower)
{
    const prof_reader_opts opts = {.size = sizeof opts, .run = follower->run};
    prof_reader *reader = NULL;
    int err = prof_reader_open(follower->store, &opts, &reader);
    if (err)
        return err;
    if (!follower->reader_is_shared)
        prof_reader_close(follower->reader);
    follower->reader = follower->profile->run->reader = reader;
    follower->reader_is_shared = false;

    struct prof_health *health = &follower->profile->health;
    health->parts = 0;
    memset(health->parts_in_state, 0, sizeof health->parts_in_state);

    struct prof_list newcomers = {0};
    uint32_t part_count = prof_scan_selected_run(reader, NULL).part_count;
    for (uint32_t i = 0; i < part_count && !err; i++)
        err = meet_part(follower, i, &newcomers);
    if (!err)
        err = add_feed(follower, &newcomers, part_count);
    for (uint32_t i = 0; i < newcomers.count; i++)
        prof_profile_finish_part((struct prof_profile_part *)newcomers.items + i);
    prof_list_free(&newcomers);
    follower->running = health->parts_in_state[PROF_PART_RUNNING] > 0;
    return err;
}

static int drain(struct prof_follower *follower, const struct feed *feed, uint64_t deadline_ns)
{
    struct prof_profile_part *parts = feed->parts.items;
    while (!follower->behind) {
        const prof_batch *batch = NULL;
        int err = prof_cursor_next(feed->cursor, &batch);
        if (err || !batch)
            return err;
        if (batch->part - feed->first_part < feed->parts.count &&
            prof_profile_add_batch(&parts[batch->part - feed->first_part], batch))
            return -ENOMEM;
        follower->behind = follower->running && prof_now() > deadline_ns;
    }
    return 0;
}

static int reread(struct prof_follower *follower)
{
    struct prof_run *run = follower->profile->run;
    prof_timeline_free(&run->timeline);
    run->placement = PROF_UNPLACED;
    int err = prof_profile_clear(follower->profile);
    if (!err)
        err = prof_profile_read(follower->profile);
    follower->running = follower->profile->health.parts_in_state[PROF_PART_RUNNING] > 0;
    return err;
}

int prof_follower_update(struct prof_follower *follower, uint64_t deadline_ns)
{
    /* States first: a part that has ended by now has nothing more to come after the reading. */
    int err = look_for_parts(follower);
    if (!err && follower->rereads)
        return reread(follower);

    /* A cursor that was stopped midway comes back to its earlier parts only in a second round. */
    uint32_t turns = follower->feeds.count * (follower->behind ? 2 : 1);
    follower->behind = false;

    /* Feeds take turns at being first, so that a busy one cannot starve the others. */
    const struct feed *feeds = follower->feeds.items;
    for (; turns && !err && !follower->behind; turns--)
        err = drain(follower, &feeds[follower->next_feed++ % follower->feeds.count], deadline_ns);
    return err;
}

void prof_follower_free(struct prof_follower *follower)
{
    /* From the last, so that each reader outlives the cursors of the feeds that borrow it. */
    struct feed *feeds = follower->feeds.items;
    for (uint32_t i = follower->feeds.count; i--;) {
        struct prof_profile_part *parts = feeds[i].parts.items;
        for (uint32_t j = 0; j < feeds[i].parts.count; j++)
            prof_profile_finish_part(&parts[j]);
        prof_list_free(&feeds[i].parts);
        prof_cursor_close(feeds[i].cursor);
        prof_reader_close(feeds[i].own_reader);
    }
    if (!follower->reader_is_shared)
        prof_reader_close(follower->reader);
    prof_list_free(&follower->feeds);
    prof_strings_free(&follower->known_paths);
}
