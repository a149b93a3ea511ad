#include "analysis/run/salvage.h"

#include "analysis/clocks/timeline.h"
#include "analysis/run/scan.h"
#include "base/file.h"
#include "base/module_copy.h"
#include "symbols/symbols.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int put(struct prof_salvage *salvage, const prof_record *record)
{
    int err = prof_writer_put(salvage->writer, record);
    if (err || !prof_kind_is_description(record->kind))
        return err;
    const uint64_t key = prof_pair(record->kind, prof_description_id(record));
    return prof_keyed_obtain(&salvage->described, key, 1) ? 0 : -ENOMEM;
}

static int describe_if_unknown(struct prof_salvage *salvage, uint16_t kind, uint32_t id)
{
    static const char *const name = "(lost)";
    if (!id || prof_keyed_find(&salvage->described, prof_pair(kind, id), 1))
        return 0;
    const prof_schema *schema = &prof_kind_row(kind)->schema;
    union prof_any_record stand_in = {.words = {0}};
    stand_in.header = (prof_record){.size = schema->struct_size, .kind = kind};
    PROF_FIELD_SET(&stand_in, &schema->fields[0], id);
    const prof_field *field = prof_schema_field(schema, "name");
    const char *text = name;
    if (field)
        PROF_FIELD_SET(&stand_in, field, text);
    return put(salvage, &stand_in.header);
}

static int describe_references(struct prof_salvage *salvage, const prof_record *record)
{
    const prof_schema *schema = &prof_kind_row(record->kind)->schema;
    int err = describe_if_unknown(salvage, PROF_KIND_THREAD, record->thread);
    if (!err)
        err = describe_if_unknown(salvage, PROF_KIND_AGENT, record->agent);
    for (uint32_t i = 0; i < schema->field_count && !err; i++) {
        const prof_field *field = &schema->fields[i];
        if (field->refers_to)
            err = describe_if_unknown(salvage, field->refers_to,
                                      (uint32_t)prof_field_integer(record, field));
    }
    return err;
}

int prof_salvage_put(struct prof_salvage *salvage, const prof_record *record)
{
    prof_loss loss;
    if (record->kind == PROF_KIND_LOSS && ((const prof_loss *)record)->cause == PROF_LOSS_DAMAGED) {
        loss = *(const prof_loss *)record;
        loss.header.size = sizeof loss;
        loss.cause = PROF_LOSS_STORE;
        record = &loss.header;
    }
    int err = put(salvage, record);
    if (err == -ENOENT) {
        err = describe_references(salvage, record);
        err = err ? err : put(salvage, record);
    }
    if (err != -EINVAL && err != -E2BIG && err != -ENOENT)
        return err;
    salvage->refused += prof_events_in(record);
    return 0;
}

static int put_fact(struct prof_salvage *salvage, const char *key, const char *value)
{
    const prof_metadata_info fact = {
        .header = {.size = sizeof fact, .kind = PROF_KIND_METADATA},
        .key = key,
        .value = value,
    };
    return prof_writer_put(salvage->writer, &fact.header);
}

/* The new part has the host and calendar time of the copying, which say nothing of its clock. */
static int put_clock(struct prof_salvage *salvage, const prof_part_info *original)
{
    char text[128];
    snprintf(text, sizeof text, "%" PRId64 " %s",
             (int64_t)(original->start_unix_ns - original->start_ns), original->hostname);
    return put_fact(salvage, PROF_SAVED_CLOCK_KEY, text);
}

int prof_salvage_begin(struct prof_salvage *salvage, const char *store, const char *run,
                       const prof_part_info *original, const char *original_state)
{

    *salvage = (struct prof_salvage){0};
    const prof_writer_opts opts = {.size = sizeof opts, .store = store, .run = run};
    int err = prof_writer_open(&opts, &salvage->writer);
    if (!err)
        err = put_fact(salvage, "prof.saved_from", original->path);
    if (!err)
        err = put_clock(salvage, original);
    return err ? err : put_fact(salvage, "prof.saved_state", original_state);
}

int prof_salvage_end(struct prof_salvage *salvage)
{
    int err = 0;
    if (salvage->refused) {
        const prof_loss loss = {
            .header = {.size = sizeof loss, .kind = PROF_KIND_LOSS},
            .count = salvage->refused,
            .cause = PROF_LOSS_STORE,
            .detail = "malformed in the store that this one was saved from",
        };
        err = prof_writer_put(salvage->writer, &loss.header);
    }
    prof_keyed_free(&salvage->described);
    int close_err = prof_writer_close(salvage->writer);
    salvage->writer = NULL;
    return err ? err : close_err;
}

/* The file `name` of the folder `from`/`up`. One that `to` has already is left as it is. */
static int copy_file(const char *from, const char *up, const char *to, const char *name)
{
    char source[PATH_MAX];
    char target[PATH_MAX];
    if (snprintf(source, sizeof source, "%s/%s/%s", from, up, name) >= PATH_MAX ||
        snprintf(target, sizeof target, "%s/%s", to, name) >= PATH_MAX)
        return -ENAMETOOLONG;
    const int input = prof_open(source, O_RDONLY);
    if (input < 0)
        return 0;
    const int output = prof_open(target, O_WRONLY | O_CREAT | O_EXCL);
    int err = output >= 0 || output == -EEXIST ? 0 : output;
    char block[64 * 1024];
    ssize_t size;
    for (uint64_t at = 0;
         output >= 0 && !err && (size = prof_read_at(input, block, sizeof block, at)) > 0;
         at += (uint64_t)size)
        err = prof_write_at(output, block, (size_t)size, at);
    if (output >= 0)
        close(output);
    close(input);
    return err;
}

int prof_salvage_copy_names(const char *store, const char *folder, const char *original_part)
{
    char run_folder[PATH_MAX];
    if (snprintf(run_folder, sizeof run_folder, "%s/%s", store, folder) >= PATH_MAX)
        return -ENAMETOOLONG;
    char *old_store = prof_path_join(original_part, "../..");
    int err =
        old_store ? copy_file(original_part, "..", run_folder, PROF_SAVED_NAMES_FILE) : -ENOMEM;
    struct prof_listing copies = {0};
    if (!err && prof_list_directory(old_store, PROF_MODULE_COPY_PREFIX, &copies) == -ENOMEM)
        err = -ENOMEM;
    for (size_t i = 0; i < copies.count && !err; i++)
        err = copy_file(old_store, ".", store, copies.names[i]);
    prof_listing_free(&copies);
    free(old_store);
    return err;
}
