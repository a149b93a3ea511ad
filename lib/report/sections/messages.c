/* The report's messages: what each kind of call moved and waited for. */
#include "report/report.h"

#include <errno.h>
#include <stdlib.h>

enum site_field {
    CALL,
    REGION,
    SENT_MESSAGES,
    SENT_BYTES,
    RECEIVED_MESSAGES,
    RECEIVED_BYTES,
    COLLECTIVES,
    WAITS,
    WAIT,
    LATE_SENDER,
    COLLECTIVE_WAIT
};

static struct prof_cell site_cell(const struct prof_table *table, uint32_t index, int field)
{
    const struct prof_call_site *site = (const struct prof_call_site *)table->data + index;
    const struct prof_cell cells[] = {
        [CALL] = prof_text_cell(site->call),
        [REGION] = prof_text_cell(site->region),
        [SENT_MESSAGES] = prof_count_cell(site->traffic.sent_messages),
        [SENT_BYTES] = prof_count_cell(site->traffic.sent_bytes),
        [RECEIVED_MESSAGES] = prof_count_cell(site->traffic.received_messages),
        [RECEIVED_BYTES] = prof_count_cell(site->traffic.received_bytes),
        [COLLECTIVES] = prof_count_cell(site->traffic.collectives),
        [WAITS] = prof_count_cell(site->waiting.calls),
        [WAIT] = prof_count_cell(prof_waiting_ns(&site->waiting)),
        [LATE_SENDER] = prof_count_cell(site->waiting.late_sender_ns),
        [COLLECTIVE_WAIT] = prof_count_cell(site->waiting.collective_ns),
    };
    return cells[field];
}

static int add_sites(const struct prof_profile *profile, struct prof_table *table,
                     bool (*is_shown)(const struct prof_call_site *site))
{
    const struct prof_list *all = &profile->ranks.sites.list;
    const struct prof_call_site *sites = all->items;
    struct prof_call_site *rows = calloc((size_t)all->count + 1, sizeof *rows);
    if (!rows)
        return -ENOMEM;
    table->cell = site_cell;
    table->data = table->owned = rows;
    table->release = free;
    for (uint32_t i = 0; i < all->count; i++) {
        if (is_shown(&sites[i]))
            rows[table->row_count++] = sites[i];
    }
    return 0;
}

static bool has_waited(const struct prof_call_site *site)
{
    return site->waiting.calls > 0;
}

static bool has_traffic(const struct prof_call_site *site)
{
    return memcmp(&site->traffic, &(struct prof_traffic){0}, sizeof site->traffic) != 0;
}

int prof_waits_section(const struct prof_profile *profile, struct prof_table *table)
{
    static const struct prof_column columns[] = {
        {"name", "waiting in", PROF_COLUMN_TEXT, CALL, 0},
        {"region", "in region", PROF_COLUMN_TEXT, REGION, 0},
        {"calls", "calls", PROF_COLUMN_COUNT, WAITS, 1},
        {"wait_ns", "total", PROF_COLUMN_DURATION, WAIT, 0},
        {"late_sender_wait_ns", "late sender", PROF_COLUMN_DURATION, LATE_SENDER, 2},
        {"collective_wait_ns", "collective", PROF_COLUMN_DURATION, COLLECTIVE_WAIT, 2},
    };
    *table = (struct prof_table){
        .columns = columns,
        .column_count = PROF_LENGTH_OF(columns),
        .usual_order = "total",
    };
    return add_sites(profile, table, has_waited);
}

int prof_messages_section(const struct prof_profile *profile, struct prof_table *table)
{
    static const struct prof_column columns[] = {
        {"name", "messages of", PROF_COLUMN_TEXT, CALL, 0},
        {"region", "in region", PROF_COLUMN_TEXT, REGION, 0},
        {"sent_messages", "sends", PROF_COLUMN_RARE_COUNT, SENT_MESSAGES, 1},
        {"received_messages", "receives", PROF_COLUMN_RARE_COUNT, RECEIVED_MESSAGES, 3},
        {"collectives", "collectives", PROF_COLUMN_RARE_COUNT, COLLECTIVES, 2},
        {"sent_bytes", "sent", PROF_COLUMN_BYTES, SENT_BYTES, 0},
        {"received_bytes", "received", PROF_COLUMN_BYTES, RECEIVED_BYTES, 0},
    };
    *table = (struct prof_table){
        .columns = columns,
        .column_count = PROF_LENGTH_OF(columns),
        .usual_order = "sent",
        .tie_order = "received",
    };
    return add_sites(profile, table, has_traffic);
}
