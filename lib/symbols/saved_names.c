#include "base/bytes.h"
#include "base/checksum.h"
#include "base/file.h"
#include "symbols/binary.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char magic[8] = "profnam1";

/* A text is written once, where it is first used, and later by its number. */
struct writing {
    struct prof_bytes bytes;
    struct prof_strings texts;
};

struct reading {
    struct prof_input input;
    struct prof_symbols *symbols;
    struct prof_list texts;
    bool lacks_memory;
};

static void put_text(struct writing *writing, const char *text)
{
    const uint32_t known = prof_strings_count(&writing->texts);
    uint32_t number = 0;
    if (prof_strings_number(&writing->texts, text, &number))
        writing->bytes.failed = true;
    prof_bytes_put_varint(&writing->bytes, number);
    if (number > known)
        prof_bytes_put_section(&writing->bytes, text, strlen(text) + 1);
}

static const char *take_text(struct reading *reading)
{
    const uint64_t number = prof_input_varint(&reading->input);
    if (number <= reading->texts.count)
        return number ? ((const char **)reading->texts.items)[number - 1] : NULL;
    const struct prof_input text = prof_input_section(&reading->input);
    if (number == reading->texts.count + 1 && text.left && !text.at[text.left - 1]) {
        const char **kept = prof_list_append(&reading->texts, sizeof *kept);
        if (kept && !prof_strings_keep(&reading->symbols->strings, (const char *)text.at, kept))
            return *kept;
        reading->lacks_memory = true;
    }
    prof_input_fail(&reading->input);
    return NULL;
}

/* Frames without a source are left out, so that a file which turns up later still names them. */
static uint32_t put_binary(struct writing *writing, const struct prof_binary *binary)
{
    const struct prof_resolved *frames = binary->resolved.list.items;
    const uint64_t *addresses = binary->resolved.keys.items;
    uint32_t count = 0;
    for (uint32_t i = 0; i < binary->resolved.list.count; i++)
        count += frames[i].has_source;
    if (!count)
        return 0;
    put_text(writing, binary->identity.path);
    put_text(writing, binary->identity.build_id);
    prof_bytes_put_varint(&writing->bytes, binary->identity.fingerprint);
    put_text(writing, binary->problem);
    prof_bytes_put_varint(&writing->bytes, count);
    for (uint32_t i = 0; i < binary->resolved.list.count; i++) {
        if (!frames[i].has_source)
            continue;
        prof_bytes_put_varint(&writing->bytes, addresses[i]);
        prof_bytes_put_varint(&writing->bytes, (uint64_t)frames[i].count);
        for (int j = 0; j < frames[i].count; j++) {
            const struct prof_location *location = &frames[i].locations[j];
            put_text(writing, location->function);
            put_text(writing, location->origin);
            put_text(writing, location->module);
            put_text(writing, location->file);
            prof_bytes_put_varint(&writing->bytes, location->line);
        }
    }
    return count;
}

static void take_frame(struct reading *reading, struct prof_binary *binary)
{
    const uint64_t address = prof_input_varint(&reading->input);
    const uint64_t count = prof_input_varint(&reading->input);
    struct prof_location found[PROF_MOST_INLINED];
    if (!count || count > PROF_MOST_INLINED) {
        prof_input_fail(&reading->input);
        return;
    }
    for (uint64_t i = 0; i < count; i++) {
        found[i].function = take_text(reading);
        found[i].origin = take_text(reading);
        found[i].module = take_text(reading);
        found[i].file = take_text(reading);
        found[i].line = (uint32_t)prof_input_varint(&reading->input);
        found[i].is_inlined = i + 1 < count;
        if (!found[i].function)
            prof_input_fail(&reading->input);
    }
    if (reading->input.failed)
        return;
    struct prof_resolved *frame = prof_keyed_obtain(&binary->resolved, address, sizeof *frame);
    if (!frame || (!frame->count && !prof_resolved_set(frame, found, (int)count, true)))
        reading->lacks_memory = true;
}

static void take_binary(struct reading *reading)
{
    struct prof_file_identity identity;
    identity.path = take_text(reading);
    identity.build_id = take_text(reading);
    identity.fingerprint = prof_input_varint(&reading->input);
    if (!identity.path) {
        prof_input_fail(&reading->input);
        return;
    }
    struct prof_binary *binary = prof_binary_obtain(reading->symbols, identity);
    if (!binary) {
        reading->lacks_memory = true;
        return;
    }
    binary->problem = take_text(reading);
    for (uint64_t left = prof_input_varint(&reading->input); left && !reading->input.failed; left--)
        take_frame(reading, binary);
}

static int parse(struct prof_symbols *symbols, const uint8_t *data, size_t size)
{
    uint32_t checksum;
    if (size < sizeof magic + sizeof checksum || memcmp(data, magic, sizeof magic) != 0)
        return -EBADMSG;
    size -= sizeof checksum;
    memcpy(&checksum, data + size, sizeof checksum);
    if (checksum != prof_checksum(data, size))
        return -EBADMSG;
    struct reading reading = {.input = prof_input_of(data + sizeof magic, size - sizeof magic),
                              .symbols = symbols};
    while (reading.input.left && !reading.lacks_memory)
        take_binary(&reading);
    prof_list_free(&reading.texts);
    if (reading.lacks_memory)
        return -ENOMEM;
    return reading.input.failed ? -EBADMSG : 0;
}

int prof_saved_names_load(struct prof_symbols *symbols)
{
    char *path = prof_path_join(symbols->run_folder, PROF_SAVED_NAMES_FILE);
    const int descriptor = path ? prof_open(path, O_RDONLY) : -ENOMEM;
    free(path);
    if (descriptor < 0)
        return descriptor == -ENOENT ? 0 : descriptor;
    const size_t size = prof_file_size(descriptor);
    uint8_t *data = malloc(size + 1);
    const ssize_t length = data ? prof_read_at(descriptor, data, size, 0) : -ENOMEM;
    close(descriptor);
    const int err = length < 0 ? (int)length : parse(symbols, data, (size_t)length);
    free(data);
    return err;
}

/* Readers see the old file or the new one, also after a power cut. */
static int replace_file(const char *folder, const struct prof_bytes *bytes)
{
    char name[64];
    snprintf(name, sizeof name, "." PROF_SAVED_NAMES_FILE ".%d", (int)getpid());
    char *draft = prof_path_join(folder, name);
    char *path = prof_path_join(folder, PROF_SAVED_NAMES_FILE);
    const int descriptor = draft && path ? prof_open(draft, O_WRONLY | O_CREAT | O_EXCL) : -ENOMEM;
    int err = descriptor;
    if (descriptor >= 0) {
        err = prof_write_at(descriptor, bytes->data, bytes->size, 0);
        if (!err && (fsync(descriptor) != 0 || rename(draft, path) != 0))
            err = -errno;
        close(descriptor);
        if (err)
            unlink(draft);
    }
    free(draft);
    free(path);
    return err;
}

int64_t prof_symbols_save(const struct prof_symbols *symbols)
{
    struct writing writing = {0};
    int64_t count = 0;
    prof_bytes_put(&writing.bytes, magic, sizeof magic);
    for (uint32_t i = 0; i < symbols->binaries.list.count; i++)
        count += put_binary(&writing, prof_binary_at(symbols, i));
    const uint32_t checksum = prof_checksum(writing.bytes.data, writing.bytes.size);
    prof_bytes_put(&writing.bytes, &checksum, sizeof checksum);
    int err = writing.bytes.failed ? -ENOMEM : 0;
    if (!err && count)
        err = symbols->run_folder ? replace_file(symbols->run_folder, &writing.bytes) : -EINVAL;
    prof_bytes_free(&writing.bytes);
    prof_strings_free(&writing.texts);
    return err ? err : count;
}
