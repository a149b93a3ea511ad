/* What a run holds, counted by reading all of it. */
#ifndef PROF_ANALYSIS_RUN_INVENTORY_H
#define PROF_ANALYSIS_RUN_INVENTORY_H

#include "analysis/run/scan.h"
#include "analysis/run/source_states.h"
#include "analysis/run/stored_texts.h"

struct prof_inventory_part {
    prof_part_info info; /**< its strings live as long as the inventory */
    int64_t rank;        /**< -1 if it has none */
    uint64_t threads;
    uint64_t events;
    uint64_t dropped;
};

struct prof_inventory_thread {
    uint32_t part;
    int64_t rank;
    prof_thread_info description; /**< with its times on the run's timeline */
    const char *created_in;       /**< the region of its parent, or NULL */
    uint64_t events;
};

struct prof_inventory_fact {
    const char *key;
    const char *value;
    uint32_t part; /**< of the parts that set a key, the first one counts */
};

/** Starts as all zero. */
struct prof_inventory {
    struct prof_strings strings;
    struct prof_health health;
    struct prof_list parts;
    struct prof_list threads; /**< only if asked for */
    struct prof_keyed_list facts;
    struct prof_source_states sources;
    struct prof_stored_texts stored;
    uint64_t process_count;
    uint64_t thread_count;
    uint64_t events; /**< with those that summaries stand for */
    uint64_t bytes;
    uint64_t events_of_kind[PROF_KIND_LIMIT];
    struct prof_period span; /**< of the events, on the run's timeline; may be PROF_PERIOD_NONE */
};

/** 0 or -ENOMEM. Free the inventory either way. */
int prof_inventory_read(struct prof_inventory *inventory, struct prof_run *run, bool list_threads);
void prof_inventory_free(struct prof_inventory *inventory);

#endif
