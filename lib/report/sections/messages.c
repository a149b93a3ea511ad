/* The report's messages: what each kind of call moved and waited for. */
#include "report/report.h"

#include <errno.h>
#include <stdlib.h>

#define SITE(member) PROF_MEMBER(struct prof_call_site, member)

static struct prof_cell wait_cell(const struct prof_table *table, uint32_t index, int field)
{
    (void)field;
    const struct prof_call_site *site = prof_row_at(table, index);
    return prof_count_cell(prof_waiting_ns(&site->waiting));
}

static int add_sites(const struct prof_profile *profile, struct prof_table *table,
                     bool (*is_shown)(const struct prof_call_site *site))
{
    const struct prof_list *all = &profile->ranks.sites.list;
    const struct prof_call_site *sites = all->items;
    struct prof_call_site *rows = calloc((size_t)all->count + 1, sizeof *rows);
    if (!rows)
        return -ENOMEM;
    table->cell = wait_cell;
    table->row_size = sizeof *rows;
    table->rows = table->owned = rows;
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
        {"name", "waiting in", PROF_COLUMN_TEXT, SITE(call), 0},
        {"region", "in region", PROF_COLUMN_TEXT, SITE(region), 0},
        {"calls", "calls", PROF_COLUMN_COUNT, SITE(waiting.calls), 1},
        {"wait_ns", "total", PROF_COLUMN_DURATION, 0, 0},
        {"late_sender_wait_ns", "late sender", PROF_COLUMN_DURATION, SITE(waiting.late_sender_ns),
         2},
        {"collective_wait_ns", "collective", PROF_COLUMN_DURATION, SITE(waiting.collective_ns), 2},
    };
    *table = (struct prof_table){
        PROF_COLUMNS(columns),
        .usual_order = "total",
    };
    return add_sites(profile, table, has_waited);
}

int prof_messages_section(const struct prof_profile *profile, struct prof_table *table)
{
    static const struct prof_column columns[] = {
        {"name", "messages of", PROF_COLUMN_TEXT, SITE(call), 0},
        {"region", "in region", PROF_COLUMN_TEXT, SITE(region), 0},
        {"sent_messages", "sends", PROF_COLUMN_RARE_COUNT, SITE(traffic.sent_messages), 1},
        {"received_messages", "receives", PROF_COLUMN_RARE_COUNT, SITE(traffic.received_messages),
         3},
        {"collectives", "collectives", PROF_COLUMN_RARE_COUNT, SITE(traffic.collectives), 2},
        {"sent_bytes", "sent", PROF_COLUMN_BYTES, SITE(traffic.sent_bytes), 0},
        {"received_bytes", "received", PROF_COLUMN_BYTES, SITE(traffic.received_bytes), 0},
    };
    *table = (struct prof_table){
        PROF_COLUMNS(columns),
        .usual_order = "sent",
        .tie_order = "received",
    };
    return add_sites(profile, table, has_traffic);
}
