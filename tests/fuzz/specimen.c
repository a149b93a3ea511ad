#include "specimen.h"

#include "support/check.h"
#include "support/scratch.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LINE = 32
};

enum change {
    REPLACE,
    ADD,
    COPY,
    TRUNCATE
};

struct __attribute__((packed)) edit {
    uint16_t place;
    uint8_t change : 2;
    uint8_t width_log2 : 2;
    uint8_t is_rare : 4; /* if zero; most truncations would hide the other edits */
    uint64_t value;
};

struct specimen specimen_open(const char *path)
{
    static const uint8_t zeros[LINE];
    struct specimen specimen = {.descriptor = open(path, O_RDWR | O_CLOEXEC)};
    specimen.original = (uint8_t *)read_file(path, &specimen.size);
    specimen.places = calloc(specimen.size, sizeof *specimen.places);
    REQUIRE(specimen.descriptor >= 0 && specimen.places);
    for (size_t line = 0; line + LINE <= specimen.size; line += LINE)
        if (memcmp(specimen.original + line, zeros, LINE) != 0)
            for (size_t i = 0; i < LINE; i++)
                specimen.places[specimen.place_count++] = line + i;
    REQUIRE(specimen.place_count);
    return specimen;
}

static size_t offset_of(const struct specimen *specimen, uint64_t place, size_t width)
{
    return specimen->places[place % specimen->place_count] / width * width;
}

static void put(const struct specimen *specimen, size_t offset, const void *bytes, size_t size)
{
    REQUIRE(pwrite(specimen->descriptor, bytes, size, (off_t)offset) == (ssize_t)size);
}

static void apply(const struct specimen *specimen, struct edit edit, bool undoes)
{
    size_t width = (size_t)1 << edit.width_log2;
    size_t offset = offset_of(specimen, edit.place, width);
    if (edit.change == TRUNCATE && !edit.is_rare) {
        if (undoes)
            put(specimen, offset, specimen->original + offset, specimen->size - offset);
        else
            REQUIRE(ftruncate(specimen->descriptor, (off_t)offset) == 0);
        return;
    }
    size_t source =
        edit.change == COPY && !undoes ? offset_of(specimen, edit.value, width) : offset;
    uint64_t value = 0;
    memcpy(&value, specimen->original + source, width);
    if (edit.change != COPY && !undoes)
        value = edit.change == ADD ? value + (uint64_t)(int8_t)edit.value : edit.value;
    put(specimen, offset, &value, width);
}

static void apply_all(const struct specimen *specimen, struct prof_input edits, bool undoes)
{
    for (struct edit edit; edits.left >= sizeof edit;) {
        memcpy(&edit, prof_input_take(&edits, sizeof edit), sizeof edit);
        apply(specimen, edit, undoes);
    }
}

void specimen_damage(const struct specimen *specimen, struct prof_input edits,
                     void (*use)(const struct specimen *specimen))
{
    apply_all(specimen, edits, false);
    use(specimen);
    apply_all(specimen, edits, true);
}
