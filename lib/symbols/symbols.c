#include "symbols/symbols.h"

#include "base/arithmetic.h"
#include "base/module_copy.h"
#include "base/text.h"
#include "symbols/binary.h"
#include "symbols/core/object.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

/* File times are coarse, a part starts after its process, and a killed one ends before it. */
#define PERF_MAP_SLACK_NS UINT64_C(10000000000)

struct part {
    const char *hostname;
    uint32_t pid;
    uint64_t start_unix_ns;
    uint64_t end_unix_ns;
};

struct prof_symbols *prof_symbols_create(void)
{
    struct prof_symbols *symbols = calloc(1, sizeof *symbols);
    if (!symbols || prof_strings_keep(&symbols->strings, "[unknown]", &symbols->unknown.function)) {
        prof_symbols_destroy(symbols);
        return NULL;
    }
    symbols->folders = getenv("PROF_SYMBOL_PATH");
    return symbols;
}

void prof_symbols_isolate(struct prof_symbols *symbols, prof_isolator *isolate)
{
    symbols->isolate = isolate;
    prof_elfutils_load();
}

void prof_symbols_destroy(struct prof_symbols *symbols)
{
    if (!symbols)
        return;
    for (uint32_t i = 0; i < symbols->binaries.list.count; i++) {
        struct prof_binary *binary = prof_binary_at(symbols, i);
        for (uint32_t j = 0; j < binary->resolved.list.count; j++)
            free(((struct prof_resolved *)binary->resolved.list.items)[j].locations);
        prof_keyed_free(&binary->resolved);
        prof_perf_map_free(&binary->perf_map);
        prof_elf_file_close(binary->file);
    }
    prof_keyed_free(&symbols->binaries);
    prof_keyed_free(&symbols->parts);
    prof_map_free(&symbols->binary_by_module);
    prof_strings_free(&symbols->problems);
    prof_strings_free(&symbols->strings);
    free(symbols);
}

int prof_symbols_add_problem(struct prof_symbols *symbols, const char *text)
{
    return prof_strings_keep(&symbols->problems, text, &text);
}

const char *prof_symbols_problem(const struct prof_symbols *symbols, size_t index)
{
    const struct prof_strings *problems = &symbols->problems;
    return index < prof_strings_count(problems) ? prof_strings_text(problems, (uint32_t)index + 1)
                                                : NULL;
}

static int note_problem(struct prof_symbols *symbols, const char *subject, const char *why)
{
    const char *text;
    return prof_strings_print(&symbols->problems, &text, "no function names%s%.2000s: %s",
                              *subject ? " for " : "", subject, why);
}

int prof_symbols_add_part(struct prof_symbols *symbols, uint32_t part, const prof_part_info *info)
{
    struct part *known = prof_keyed_obtain(&symbols->parts, part, sizeof *known);
    if (!known)
        return -ENOMEM;
    const uint64_t length = prof_floored_difference(info->last_ns, info->start_ns);
    *known = (struct part){.pid = info->pid,
                           .start_unix_ns = info->start_unix_ns,
                           .end_unix_ns = info->start_unix_ns + length};
    if (prof_strings_keep(&symbols->strings, info->hostname, &known->hostname))
        return -ENOMEM;
    if (symbols->run_folder || !*info->path)
        return 0;
    return prof_strings_print(&symbols->strings, &symbols->run_folder, "%.*s",
                              (int)(strrchr(info->path, '/') - info->path), info->path);
}

static struct prof_binary *bind_module(struct prof_symbols *symbols, uint32_t part, uint32_t module,
                                       struct prof_file_identity identity)
{
    struct prof_binary *binary = prof_binary_obtain(symbols, identity);
    if (!binary || !prof_map_set(&symbols->binary_by_module, prof_pair(part, module),
                                 (uint64_t)(binary - prof_binary_at(symbols, 0)) + 1))
        return NULL;
    binary->part = part;
    return binary;
}

int prof_symbols_add_module(struct prof_symbols *symbols, uint32_t part,
                            const prof_module_info *module)
{
    struct prof_file_identity identity = {.fingerprint = module->fingerprint};
    if (!module->id || module->id > PROF_FRAME_MODULE(UINT64_MAX) || !module->path)
        return 0;
    if (prof_strings_keep(&symbols->strings, module->path, &identity.path) ||
        prof_strings_keep(&symbols->strings, module->build_id, &identity.build_id))
        return -ENOMEM;
    return bind_module(symbols, part, module->id, identity) ? 0 : -ENOMEM;
}

static const struct part *part_at(const struct prof_symbols *symbols, uint32_t index)
{
    return prof_keyed_find(&symbols->parts, index, sizeof(struct part));
}

/* The process's host and start time take the place of a build id. */
static int add_generated_code(struct prof_symbols *symbols, uint32_t index, const struct part *part,
                              struct prof_binary **binary)
{
    struct prof_file_identity identity = {.build_id = part->hostname,
                                          .fingerprint = part->start_unix_ns};
    if (prof_strings_print(&symbols->strings, &identity.path, "/tmp/perf-%" PRIu32 ".map",
                           part->pid) ||
        !(*binary = bind_module(symbols, index, 0, identity)))
        return -ENOMEM;
    (*binary)->is_generated = true;
    return 0;
}

static int seek_perf_map(struct prof_symbols *symbols, struct prof_binary *binary)
{
    const struct part *part = part_at(symbols, binary->part);
    char hostname[HOST_NAME_MAX + 1] = "";
    gethostname(hostname, sizeof hostname - 1);
    if (strcmp(hostname, part->hostname) != 0)
        return 0;
    int err = prof_perf_map_read(&binary->perf_map, binary->identity.path,
                                 part->start_unix_ns - PERF_MAP_SLACK_NS,
                                 part->end_unix_ns + PERF_MAP_SLACK_NS, &symbols->strings);
    if (err == -ESTALE)
        return note_problem(symbols, binary->identity.path,
                            "it was written before or after the run, or by another user");
    if (!err || err == -ENOENT)
        return 0;
    return err == -ENOMEM ? err : note_problem(symbols, binary->identity.path, strerror(-err));
}

struct opening {
    struct prof_elf_request request;
    struct prof_elf_file **file;
    int err;
};

static void open_file(void *argument)
{
    struct opening *opening = argument;
    opening->err = prof_elf_file_open(&opening->request, opening->file);
}

static int seek_file(struct prof_symbols *symbols, struct prof_binary *binary)
{
    const char *obstacle = prof_elfutils_load();
    if (obstacle)
        return prof_strings_print(&symbols->strings, &obstacle, "%s; %s", obstacle,
                                  PROF_HAVE_ELFUTILS ? "install elfutils (libdw1)"
                                                     : "build it with libdw-dev")
                   ? -ENOMEM
                   : note_problem(symbols, "", obstacle);
    const struct part *part = part_at(symbols, binary->part);
    const char *store = NULL;
    if (symbols->run_folder &&
        prof_strings_print(&symbols->strings, &store, "%s/..", symbols->run_folder))
        return -ENOMEM;
    char copy[PATH_MAX];
    const bool may_have_copy = store && prof_module_copy_path(store, binary->identity.build_id,
                                                              binary->identity.fingerprint, copy);
    struct opening opening = {.file = &binary->file};
    opening.request = (struct prof_elf_request){
        .identity = binary->identity,
        .newest_unix_ns = part ? part->start_unix_ns : 0,
        .folders = symbols->folders,
        .copy = may_have_copy ? copy : NULL,
        .strings = &symbols->strings,
        .is_isolated = symbols->isolate != NULL,
    };
    if (symbols->isolate)
        symbols->isolate(open_file, &opening);
    else
        open_file(&opening);
    if (!opening.err || opening.err == -ENOMEM)
        return opening.err;
    return note_problem(
        symbols, binary->identity.path,
        opening.err != -ENOENT
            ? strerror(-opening.err)
            : "it is missing, or has been rebuilt; put the file that ran in a folder of "
              "PROF_SYMBOL_PATH");
}

static int seek(struct prof_symbols *symbols, struct prof_binary *binary)
{
    binary->was_sought = true;
    /* The kernel's [vdso] has no file, and its name says enough. */
    if (binary->identity.path[0] == '[')
        return 0;
    return binary->is_generated ? seek_perf_map(symbols, binary) : seek_file(symbols, binary);
}

static int locate_in_file(struct prof_symbols *symbols, struct prof_binary *binary,
                          uint64_t address, struct prof_location found[PROF_MOST_INLINED])
{
    const int count = binary->file ? prof_elf_file_locate(binary->file, address, found) : 1;
    const char *module = prof_file_name(binary->identity.path);
    for (int i = 0; i < count; i++) {
        found[i].module = module;
        if ((!found[i].function || !*found[i].function) &&
            prof_strings_print(&symbols->strings, &found[i].function,
                               module[0] == '[' ? "%s" : "[%s]", module))
            return -ENOMEM;
    }
    const char *problem = binary->file ? prof_elf_file_problem(binary->file) : NULL;
    if (problem && !binary->problem &&
        prof_strings_print(
            &symbols->problems, &binary->problem,
            "lines or inlined functions are missing for %.2000s, whose debug information cannot "
            "be read: %s",
            binary->identity.path, problem))
        return -ENOMEM;
    return count;
}

static int locate(struct prof_symbols *symbols, struct prof_binary *binary, uint64_t address,
                  struct prof_resolved *resolved)
{
    if (!binary->was_sought && seek(symbols, binary))
        return -ENOMEM;
    struct prof_location found[PROF_MOST_INLINED];
    found[0] = (struct prof_location){0};
    int count = 1;
    if (binary->is_generated) {
        const char *name = prof_perf_map_find(&binary->perf_map, address);
        found[0] = name ? (struct prof_location){.function = name, .module = "[generated]"}
                        : symbols->unknown;
    } else {
        count = locate_in_file(symbols, binary, address, found);
    }
    for (int i = 0; i < count; i++) {
        if (prof_strings_keep(&symbols->strings, found[i].module, &found[i].module) ||
            prof_strings_keep(&symbols->strings, found[i].file, &found[i].file))
            return -ENOMEM;
    }
    const bool has_source = binary->file || binary->perf_map.entries.count;
    return count > 0 && prof_resolved_set(resolved, found, count, has_source) ? 0 : -ENOMEM;
}

static int load_saved_names(struct prof_symbols *symbols)
{
    symbols->sought_saved_names = true;
    const int err = prof_saved_names_load(symbols);
    if (!err || err == -ENOMEM)
        return err;
    const char *text;
    return prof_strings_print(
        &symbols->problems, &text, "the names in %s/" PROF_SAVED_NAMES_FILE " are not used: %s",
        symbols->run_folder, err == -EBADMSG ? "the file is damaged" : strerror(-err));
}

int prof_symbols_resolve(struct prof_symbols *symbols, uint32_t part, uint64_t frame,
                         const struct prof_location **locations)
{
    if (!symbols->sought_saved_names && symbols->run_folder && load_saved_names(symbols))
        return -ENOMEM;
    const uint32_t module = PROF_FRAME_MODULE(frame);
    const uint64_t number = prof_map_get(&symbols->binary_by_module, prof_pair(part, module));
    struct prof_binary *binary = number ? prof_binary_at(symbols, number - 1) : NULL;
    const struct part *process = binary || module ? NULL : part_at(symbols, part);
    if (process && add_generated_code(symbols, part, process, &binary))
        return -ENOMEM;
    if (!binary) {
        *locations = &symbols->unknown;
        return 1;
    }
    if (!binary->is_in_use && binary->problem && prof_symbols_add_problem(symbols, binary->problem))
        return -ENOMEM;
    binary->is_in_use = true;

    const uint64_t address = PROF_FRAME_ADDRESS(frame);
    struct prof_resolved *resolved =
        prof_keyed_obtain(&binary->resolved, address, sizeof *resolved);
    if (!resolved || (!resolved->count && locate(symbols, binary, address, resolved)))
        return -ENOMEM;
    *locations = resolved->locations;
    return resolved->count;
}
