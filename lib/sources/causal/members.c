#include "sources/causal/members.h"

#include <stdlib.h>

static struct prof_causal_member *places;
static size_t places_used;

bool prof_members_reserve(void)
{
    if (!places)
        places = calloc(PROF_CAUSAL_MAX_THREADS, sizeof *places);
    return places != NULL;
}

struct prof_causal_member *prof_members_add(uint32_t tid)
{
    struct prof_causal_member *member = prof_members_find(0);
    if (!member && places_used < PROF_CAUSAL_MAX_THREADS)
        member = &places[places_used++];
    if (member)
        *member = (struct prof_causal_member){.tid = tid};
    return member;
}

struct prof_causal_member *prof_members_at(size_t index)
{
    return index < places_used ? &places[index] : NULL;
}

struct prof_causal_member *prof_members_find(uint32_t tid)
{
    for (size_t i = 0; i < places_used; i++)
        if (places[i].tid == tid)
            return &places[i];
    return NULL;
}

void prof_members_clear(void)
{
    places_used = 0;
}
