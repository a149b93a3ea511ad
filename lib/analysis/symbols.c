#include "analysis/symbols.h"

#include "analysis/symbol_file.h"
#include "base/string_pool.h"

#include "base/demangle.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A path and build id, which the parts of a run mostly have in common. */
struct binary {
    const char *path;
    const char *name;
    const char *build_id;
    bool was_sought;
    struct prof_symbol_file *file;
};

struct resolved {
    struct prof_location *locations;
    int count;
};

struct prof_symbols {
    const char *folders;
    struct prof_strings strings;
    struct prof_keyed_list binaries;
    struct prof_map binary_by_module; /* its index plus 1 */
    struct prof_keyed_list resolved;  /* by a frame with that number as its module */
    struct prof_list problems;
};

struct prof_symbols *prof_symbols_create(void)
{
    struct prof_symbols *symbols = calloc(1, sizeof *symbols);
    if (symbols)
        symbols->folders = getenv("PROF_SYMBOL_PATH");
    return symbols;
}

void prof_symbols_destroy(struct prof_symbols *symbols)
{
    if (!symbols)
        return;
    for (uint32_t i = 0; i < symbols->binaries.list.count; i++)
        prof_symbol_file_close(((struct binary *)symbols->binaries.list.items)[i].file);
    for (uint32_t i = 0; i < symbols->resolved.list.count; i++)
        free(((struct resolved *)symbols->resolved.list.items)[i].locations);
    prof_keyed_free(&symbols->binaries);
    prof_keyed_free(&symbols->resolved);
    prof_map_free(&symbols->binary_by_module);
    prof_list_free(&symbols->problems);
    prof_strings_free(&symbols->strings);
    free(symbols);
}

int prof_symbols_add_module(struct prof_symbols *symbols, uint32_t part,
                            const prof_module_info *module)
{
    uint32_t path;
    uint32_t build_id;
    if (!module->id || !module->path)
        return 0;
    if (prof_strings_number(&symbols->strings, module->path, &path) ||
        prof_strings_number(&symbols->strings, module->build_id, &build_id))
        return -ENOMEM;
    struct binary *binary =
        prof_keyed_obtain(&symbols->binaries, prof_pair(path, build_id), sizeof *binary);
    if (!binary)
        return -ENOMEM;
    binary->path = prof_strings_text(&symbols->strings, path);
    binary->build_id = prof_strings_text(&symbols->strings, build_id);
    const char *slash = strrchr(binary->path, '/');
    binary->name = slash ? slash + 1 : binary->path;
    uint64_t number = (uint64_t)(binary - (struct binary *)symbols->binaries.list.items) + 1;
    return prof_map_set(&symbols->binary_by_module, prof_pair(part, module->id), number) ? 0
                                                                                         : -ENOMEM;
}

int prof_symbols_add_problem(struct prof_symbols *symbols, const char *text)
{
    const char *kept;
    if (prof_strings_keep(&symbols->strings, text, &kept))
        return -ENOMEM;
    for (uint32_t i = 0; i < symbols->problems.count; i++)
        if (prof_symbols_problem(symbols, i) == kept)
            return 0;
    const char **place = prof_list_append(&symbols->problems, sizeof *place);
    if (place)
        *place = kept;
    return place ? 0 : -ENOMEM;
}

static int note_problem(struct prof_symbols *symbols, const char *subject, const char *why)
{
    char text[4096];
    snprintf(text, sizeof text, "no function names%s%.2000s: %s", *subject ? " for " : "", subject,
             why);
    return prof_symbols_add_problem(symbols, text);
}

const char *prof_symbols_problem(const struct prof_symbols *symbols, size_t index)
{
    return index < symbols->problems.count ? ((const char **)symbols->problems.items)[index] : NULL;
}

struct attempt {
    struct prof_symbols *symbols;
    struct binary *binary;
};

static bool try_to_open(const char *candidate, void *context)
{
    const struct attempt *attempt = context;
    const char *path;
    if (prof_strings_keep(&attempt->symbols->strings, candidate, &path) == 0)
        attempt->binary->file =
            prof_symbol_file_open(path, attempt->binary->build_id, attempt->symbols->folders);
    return attempt->binary->file != NULL;
}

static int seek(struct prof_symbols *symbols, struct binary *binary)
{
    binary->was_sought = true;
    const char *obstacle = prof_symbol_files_prepare();
    if (obstacle)
        return note_problem(symbols, "", obstacle);
    /* The kernel's [vdso] has no file, and its name says enough. */
    if (binary->path[0] == '[' ||
        prof_symbol_search(binary->path, binary->build_id, symbols->folders, try_to_open,
                           &(struct attempt){symbols, binary}))
        return 0;
    return note_problem(symbols, binary->path,
                        "it is missing, or has been rebuilt; put the file that ran in a folder of "
                        "PROF_SYMBOL_PATH");
}

/* Replaces the symbol by what users should see. */
static int name_function(struct prof_symbols *symbols, struct prof_location *location)
{
    const char *symbol = location->function;
    const char *module = location->module ? location->module : "unknown";
    char *plain = NULL;
    /* Compilers name the pieces and clones of f as in f.cold, and linkers add @VERSION. */
    if (symbol && *symbol)
        plain = strndup(symbol, 1 + strcspn(symbol + 1, ".@"));
    else if (asprintf(&plain, module[0] == '[' ? "%s" : "[%s]", module) < 0)
        plain = NULL;
    if (!plain)
        return -ENOMEM;
    char *readable = prof_demangle(plain);
    int error =
        prof_strings_keep(&symbols->strings, readable ? readable : plain, &location->function);
    free(readable);
    free(plain);
    return error;
}

static int locate(struct prof_symbols *symbols, struct binary *binary, uint64_t address,
                  struct resolved *resolved)
{
    if (binary && !binary->was_sought && seek(symbols, binary))
        return -ENOMEM;
    struct prof_location found[PROF_MOST_INLINED] = {{0}};
    size_t count =
        binary && binary->file ? prof_symbol_file_locate(binary->file, address, found) : 1;
    for (size_t i = 0; i < count; i++) {
        found[i].module = binary ? binary->name : NULL;
        if (name_function(symbols, &found[i]))
            return -ENOMEM;
    }
    resolved->locations = count ? malloc(count * sizeof *found) : NULL;
    if (!resolved->locations)
        return -ENOMEM;
    memcpy(resolved->locations, found, count * sizeof *found);
    resolved->count = (int)count;
    return 0;
}

int prof_symbols_resolve(struct prof_symbols *symbols, uint32_t part, uint64_t frame,
                         const struct prof_location **locations)
{
    uint32_t module = PROF_FRAME_MODULE(frame);
    uint64_t number =
        module ? prof_map_get(&symbols->binary_by_module, prof_pair(part, module)) : 0;
    if (number != PROF_FRAME_MODULE(PROF_MAKE_FRAME(number, 0)))
        number = 0;
    uint64_t key = number ? PROF_MAKE_FRAME(number, frame) : 0;
    struct resolved *resolved = prof_keyed_obtain(&symbols->resolved, key, sizeof *resolved);
    struct binary *binary =
        number ? (struct binary *)symbols->binaries.list.items + number - 1 : NULL;
    if (!resolved ||
        (!resolved->count && locate(symbols, binary, PROF_FRAME_ADDRESS(frame), resolved)))
        return -ENOMEM;
    *locations = resolved->locations;
    return resolved->count;
}
