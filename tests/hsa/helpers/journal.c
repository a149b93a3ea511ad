#include "journal.h"

#include "support/check.h"
#include "support/fields.h"
#include "support/scratch.h"

#include <stdlib.h>
#include <string.h>

void journal_begin(void)
{
    const char *path = scratch_path("journal");
    write_file(path, "", 0);
    REQUIRE(setenv(SIMULATED_JOURNAL, path, 1) == 0);
}

struct journal journal_of(enum journal_kind kind)
{
    size_t bytes = 0;
    char *contents = read_file(scratch_path("journal"), &bytes);
    struct journal_entry *chosen = lasting_memory(bytes + sizeof *chosen);
    size_t count = 0;
    for (size_t offset = 0; offset + sizeof *chosen <= bytes; offset += sizeof *chosen) {
        memcpy(&chosen[count], contents + offset, sizeof *chosen);
        count += chosen[count].kind == kind;
    }
    free(contents);
    return (struct journal){chosen, count};
}

static const struct journal_entry *find_job(struct journal kernels, uint64_t tag)
{
    for (size_t i = 0; i < kernels.count; i++)
        if (kernels.entries[i].tag == tag)
            return &kernels.entries[i];
    return NULL;
}

struct journal_entry journal_job(uint64_t tag)
{
    static struct journal kernels;
    if (!find_job(kernels, tag))
        kernels = journal_of(JOURNAL_KERNEL);
    const struct journal_entry *entry = find_job(kernels, tag);
    REQUIRE(entry);
    return *entry;
}

struct journal_entry journal_latest_copy_to(uint64_t address)
{
    struct journal copies = journal_of(JOURNAL_COPY);
    size_t end = copies.count;
    while (end > 0 && copies.entries[end - 1].address != address)
        end--;
    REQUIRE(end > 0);
    return copies.entries[end - 1];
}
