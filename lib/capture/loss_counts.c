#include "capture/loss_counts.h"

#include "base/clock.h"
#include "model/losses.h"

#include <string.h>

_Static_assert(sizeof(struct prof_loss_key) == sizeof(uint64_t), "a key is one atomic word");

static bool add_within(struct prof_loss_counts *losses, struct prof_loss_key key, int cells)
{
    uint64_t word;
    memcpy(&word, &key, sizeof word);
    for (int cell = 0; cell < cells; cell++) {
        uint64_t found = atomic_load(&losses->keys[cell]);
        if (!found && atomic_compare_exchange_strong(&losses->keys[cell], &found, word))
            found = word;
        if (found == word) {
            atomic_fetch_add(&losses->counts[cell], 1);
            atomic_fetch_add(&losses->version, 1);
            return true;
        }
    }
    return false;
}

void prof_loss_counts_add(struct prof_loss_counts *losses, struct prof_loss_key key)
{
    if (!add_within(losses, key, PROF_LOSS_CELLS - PROF_LOSS_CAUSES))
        add_within(losses, (struct prof_loss_key){.cause = key.cause}, PROF_LOSS_CELLS);
}

struct prof_loss_key prof_loss_counts_key(const struct prof_loss_counts *losses, int cell)
{
    uint64_t word = atomic_load(&losses->keys[cell]);
    struct prof_loss_key key;
    memcpy(&key, &word, sizeof key);
    return key;
}

prof_loss prof_loss_counts_record(const struct prof_loss_counts *losses, int cell, uint32_t thread,
                                  uint64_t count)
{
    struct prof_loss_key key = prof_loss_counts_key(losses, cell);
    return (prof_loss){.header = {sizeof(prof_loss), PROF_KIND_LOSS, 0, thread, key.agent},
                       .time_ns = prof_local_now(),
                       .count = count,
                       .cause = key.cause,
                       .lost_kind = key.kind};
}
