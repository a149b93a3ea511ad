/* The threads that take part in experiments. The caller serializes all calls. */
#ifndef PROF_SOURCES_CAUSAL_MEMBERS_H
#define PROF_SOURCES_CAUSAL_MEMBERS_H

#include "sources/causal/ledger.h"

#include <stddef.h>

#define PROF_CAUSAL_MAX_THREADS 4096
#define PROF_CAUSAL_MAX_DEPTH 64

struct prof_causal_member {
    uint32_t tid; /* 0 while the place is free */
    struct prof_account account;

    /* The latest wait of some length that another thread ended. */
    uint64_t blocked_from_ns;
    uint64_t blocked_to_ns;

    /* The rest is the thread's own, which uses it without a lock. */
    struct prof_causal_member_view {
        uint64_t start;      /* the start of the source that this was filled under */
        uint64_t revision;   /* of the ledger, when the thread last owed nothing */
        const char *target;  /* at that time */
        bool is_earning;     /* at that time */
        uint64_t waiting_ns; /* since when; 0 if it is not waiting */
        uint32_t depth;
        const char *regions[PROF_CAUSAL_MAX_DEPTH];
    } own;
};

/* Threads join from inside the host's allocator, so all places are reserved at once, for ever. */
bool prof_members_reserve(void);

/* NULL if all places are taken. */
struct prof_causal_member *prof_members_add(uint32_t tid);

/* NULL past the last place that was ever taken. */
struct prof_causal_member *prof_members_at(size_t index);

struct prof_causal_member *prof_members_find(uint32_t tid);
void prof_members_clear(void);

#endif
