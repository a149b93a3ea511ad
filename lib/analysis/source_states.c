#include "analysis/source_states.h"

#include <errno.h>

int prof_source_states_add(struct prof_source_states *states, const struct prof_catalog *catalog)
{
    const struct prof_catalog_source *sources = catalog->sources.list.items;
    for (uint32_t i = 0; i < catalog->sources.list.count; i++) {
        struct prof_source_state_row *row =
            prof_keyed_match(&states->rows, &sources[i], sizeof *sources, sizeof *row);
        if (!row)
            return -ENOMEM;
        row->parts++;
    }
    return 0;
}
