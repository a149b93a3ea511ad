#include "analysis/run/stored_texts.h"

#include "base/file.h"
#include "model/kinds.h"

#include <errno.h>
#include <prof/gpu.h>
#include <prof/sampling.h>
#include <stdio.h>
#include <stdlib.h>

int prof_stored_texts_add(struct prof_stored_texts *texts, enum prof_stored_kind kind,
                          const char *text)
{
    struct prof_strings *distinct = &texts->distinct[kind];
    if (!text || !*text || texts->has_more[kind])
        return 0;
    if (prof_strings_count(distinct) < PROF_MOST_STORED_TEXTS)
        return prof_strings_keep(distinct, text, &text);
    texts->has_more[kind] = !prof_strings_find(distinct, text);
    return 0;
}

static int add_pair(struct prof_stored_texts *texts, enum prof_stored_kind kind, const char *key,
                    const char *value)
{
    char *pair = NULL;
    if (!value || texts->has_more[kind])
        return 0;
    if (asprintf(&pair, "%s = %s", key ? key : "", value) < 0)
        return -ENOMEM;
    const int err = prof_stored_texts_add(texts, kind, pair);
    free(pair);
    return err;
}

static int add_annotation(struct prof_stored_texts *texts, const char *file, const prof_arg *args,
                          uint64_t arg_count)
{
    int err = prof_stored_texts_add(texts, PROF_STORED_SOURCE_FILES, file);
    for (uint64_t i = 0; i < arg_count && !err; i++) {
        if (args[i].type == PROF_ARG_STRING)
            err = add_pair(texts, PROF_STORED_ARGUMENTS, args[i].key, args[i].value.s);
    }
    return err;
}

int prof_stored_texts_add_record(struct prof_stored_texts *texts, const prof_record *record)
{
    const prof_agent_info *agent = (const prof_agent_info *)record;
    const prof_metadata_info *fact = (const prof_metadata_info *)record;
    switch (record->kind) {
    case PROF_KIND_AGENT:
        return add_annotation(texts, NULL, agent->properties, agent->property_count);
    case PROF_KIND_METADATA:
        return add_pair(texts, PROF_STORED_METADATA, fact->key, fact->value);
    case PROF_KIND_PROCESS:
        return prof_stored_texts_add(texts, PROF_STORED_COMMANDS,
                                     ((const prof_process_info *)record)->command);
    case PROF_KIND_NODE:
        return prof_stored_texts_add(texts, PROF_STORED_HOSTS,
                                     ((const prof_node_info *)record)->hostname);
    case PROF_KIND_MODULE:
        return prof_stored_texts_add(texts, PROF_STORED_MODULES,
                                     ((const prof_module_info *)record)->path);
    case PROF_KIND_CODE_OBJECT:
        return prof_stored_texts_add(texts, PROF_STORED_MODULES,
                                     ((const prof_code_object_info *)record)->uri);
    default: {
        struct prof_view view;
        prof_view_of(record, &view);
        const struct prof_field_list args = prof_record_args(record);
        return add_annotation(texts, view.file, args.items, args.count);
    }
    }
}

int prof_stored_texts_add_files(struct prof_stored_texts *texts, const char *folder,
                                const char *prefix)
{
    struct prof_listing listing;
    int err = prof_list_directory(folder, prefix, &listing) == -ENOMEM ? -ENOMEM : 0;
    for (size_t i = 0; i < listing.count && !err; i++) {
        char *path = prof_path_join(folder, listing.names[i]);
        err = path ? prof_stored_texts_add(texts, PROF_STORED_FILES, path) : -ENOMEM;
        free(path);
    }
    prof_listing_free(&listing);
    return err;
}

void prof_stored_texts_free(struct prof_stored_texts *texts)
{
    for (int kind = 0; kind < PROF_STORED_KINDS; kind++)
        prof_strings_free(&texts->distinct[kind]);
}
