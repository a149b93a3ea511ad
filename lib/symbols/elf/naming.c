/* Names the functions at an address from the symbol table and DWARF together, so that the copies of
 * one function get one name and origin, and different functions do not. */
#include "base/text.h"
#include "symbols/elf/file.h"
#include "symbols/mangling.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    DEEPEST_BODY = 8
};

struct body {
    const char *function;
    const char *origin;
};

/* `symbol` is NULL for an inlined function. So may the result be. */
static const char *mangled_name_of(const struct prof_symbol *symbol,
                                   const struct prof_debug_function *function)
{
    if (symbol)
        return symbol->name;
    return function->linkage_name ? function->linkage_name : function->name;
}

/* The name as it was written, with its scopes. */
static int name_plainly(struct prof_elf_file *file, const struct prof_symbol *symbol,
                        const struct prof_debug_function *function, const char **name)
{
    const char *mangled = mangled_name_of(symbol, function);
    const struct prof_symbol_parts parts = prof_symbol_split(mangled);
    /* Only DWARF says that the symbol "solve_" is Fortran's "solve". */
    if (function->name && !parts.is_outlined &&
        (function->is_fortran || mangled == function->name)) {
        struct prof_bytes text = {0};
        prof_debug_info_put_name(&file->debug_info, function, &text);
        prof_bytes_put(&text, "", 1);
        int err = text.failed ? -ENOMEM
                              : prof_strings_print(file->request.strings, name, "%s",
                                                   (const char *)text.data);
        prof_bytes_free(&text);
        return err;
    }
    char *text = prof_symbol_demangle(mangled, parts.name);
    int err = text ? prof_strings_print(file->request.strings, name, "%s", text) : -ENOMEM;
    free(text);
    return err;
}

static bool is_outlined(const char *mangled)
{
    return mangled && prof_symbol_split(mangled).is_outlined;
}

/* The function in whose source an OpenMP body was written. `name` stays NULL if that is unknown. */
static int name_parent(struct prof_elf_file *file, const struct prof_symbol *symbol,
                       const struct prof_debug_function *body, const char **name)
{
    for (int depth = 0; symbol && depth < DEEPEST_BODY; depth++) {
        if (prof_symbol_split(symbol->name).name)
            return name_plainly(file, symbol, &(struct prof_debug_function){0}, name);
        const uint64_t reference = prof_elf_file_find_reference(file, symbol);
        symbol = reference ? prof_symbol_at(&file->table, reference) : NULL;
        struct prof_debug_function users[PROF_MOST_INLINED];
        int count = symbol ? prof_debug_info_locate(&file->debug_info, reference, users) : 0;
        if (count < 0)
            return count;
        /* The parent may have been inlined into the function that has the symbol. */
        for (int i = 0; i + 1 < count; i++) {
            const char *mangled = mangled_name_of(NULL, &users[i]);
            if (mangled && !is_outlined(mangled) && users[i].declared_file && body->declared_file &&
                strcmp(users[i].declared_file, body->declared_file) == 0 &&
                users[i].declared_line <= body->declared_line)
                return name_plainly(file, NULL, &users[i], name);
        }
    }
    return 0;
}

/* The function that a cold part was split from, which has its first line. */
static const struct prof_symbol *original_of(const struct prof_symbol_table *table,
                                             const struct prof_symbol *clone, size_t stem)
{
    const struct prof_symbol *symbols = table->symbols.items;
    for (uint32_t i = 0; i < table->symbols.count; i++) {
        if (symbols[i].object == clone->object &&
            strncmp(symbols[i].name, clone->name, stem) == 0 && !symbols[i].name[stem])
            return &symbols[i];
    }
    return clone;
}

static int describe_body(struct prof_elf_file *file, const struct prof_symbol *symbol,
                         const struct prof_debug_function *function, struct body *body)
{
    const struct prof_symbol_parts parts = prof_symbol_split(symbol->name);
    if (parts.is_clone)
        symbol = original_of(&file->table, symbol, parts.stem);
    const char *parent = NULL;
    if (name_parent(file, symbol, function, &parent) ||
        prof_strings_print(file->request.strings, &body->origin, "%u:%.*s", symbol->object,
                           (int)parts.stem, symbol->name))
        return -ENOMEM;
    if (!parent)
        parent = symbol->source ? symbol->source : "?";
    uint32_t line = function->declared_line;
    if (!line)
        line = prof_debug_info_first_line(&file->debug_info, symbol->range.start);
    if (line)
        return prof_strings_print(file->request.strings, &body->function, "%s [OpenMP line %u]",
                                  parent, line);
    size_t digits = parts.stem;
    while (digits && strchr("0123456789", symbol->name[digits - 1]))
        digits--;
    return prof_strings_print(file->request.strings, &body->function, "%s [OpenMP #%lu]", parent,
                              digits < parts.stem ? strtoul(symbol->name + digits, NULL, 10) : 0);
}

static int name_body(struct prof_elf_file *file, const struct prof_symbol *symbol,
                     const struct prof_debug_function *function, struct prof_location *location)
{
    struct body *body = prof_keyed_obtain(&file->bodies, symbol->range.start, sizeof *body);
    if (!body || (!body->function && describe_body(file, symbol, function, body)))
        return -ENOMEM;
    location->function = body->function;
    location->origin = body->origin;
    return 0;
}

/* Static functions may share a name. If the symbol table shows that they do, the name gets the
 * source file. Where it cannot show it, because they were inlined, the origin still differs. */
static int name_function(struct prof_elf_file *file, const struct prof_symbol *symbol,
                         const struct prof_debug_function *function, struct prof_location *location)
{
    const char *mangled = mangled_name_of(symbol, function);
    if (!mangled)
        return 0;
    const struct prof_symbol_parts parts = prof_symbol_split(mangled);
    if (parts.is_outlined && symbol)
        return name_body(file, symbol, function, location);
    if (name_plainly(file, symbol, function, &location->function))
        return -ENOMEM;
    /* Closures and instances of a generic function may differ only in a hash. */
    if (prof_symbol_is_rust(mangled, parts.name))
        return prof_strings_print(file->request.strings, &location->origin, "%.*s", (int)parts.name,
                                  mangled);

    const char *source = NULL;
    int err = 0;
    if (function->declared_file && function->is_static) {
        source = prof_file_name(function->declared_file);
        err = prof_strings_print(file->request.strings, &location->origin, "%s:%u", source,
                                 function->declared_line);
    } else if (!function->declared_file && symbol && prof_symbol_is_static(&file->table, symbol)) {
        source = symbol->source ? prof_file_name(symbol->source) : NULL;
        err = prof_strings_print(file->request.strings, &location->origin, "%u%.*s", symbol->object,
                                 (int)(parts.stem - parts.name), mangled + parts.name);
    }
    if (err || !source || prof_symbol_table_count(&file->table, mangled, parts.name) < 2)
        return err;
    return prof_strings_print(file->request.strings, &location->function, "%s [%s]",
                              location->function, source);
}

/* The MPI adapter's stand-ins take the place of MPI's functions, and so they get their names. See
 * STAND_IN in adapters/mpi/calls/stand_in.h. `name` stays NULL for any other function. */
static int name_stand_in(struct prof_elf_file *file, const char *symbol, const char **name)
{
    static const char *const families[] = {"prof_mpi_openmpi_", "prof_mpi_mpich_"};
    const int length = (int)prof_symbol_split(symbol).name;
    for (size_t i = 0; i < sizeof families / sizeof *families; i++) {
        char call[128];
        const size_t skipped = strlen(families[i]);
        const char *rest = strncmp(symbol, families[i], skipped) == 0 ? symbol + skipped : "";
        const int call_length = length - (int)(skipped + strlen("take_"));
        if (strncmp(rest, "take_", 5) == 0 && rest[5] >= 'A' && rest[5] <= 'Z')
            return prof_strings_print(file->request.strings, name, "MPI_%.*s", call_length,
                                      rest + 5);
        if (strncmp(rest, "pass_", 5) == 0 && rest[5] >= 'A' && rest[5] <= 'Z')
            return prof_strings_print(file->request.strings, name, "PMPI_%.*s", call_length,
                                      rest + 5);
        if (strncmp(symbol, "record_", 7) != 0)
            continue;
        snprintf(call, sizeof call, "%stake_%.*s", families[i], length - 7, symbol + 7);
        if (prof_symbol_table_count(&file->table, call, strlen(call)))
            return prof_strings_print(file->request.strings, name, "MPI_%.*s", length - 7,
                                      symbol + 7);
    }
    return 0;
}

int prof_elf_file_locate(struct prof_elf_file *file, uint64_t address,
                         struct prof_location locations[PROF_MOST_INLINED])
{
    const struct prof_symbol *symbol = prof_symbol_at(&file->table, address);
    locations[0] = (struct prof_location){0};
    if (symbol && name_stand_in(file, symbol->name, &locations[0].function))
        return -ENOMEM;
    if (locations[0].function)
        return 1;

    struct prof_debug_function functions[PROF_MOST_INLINED];
    const int found = prof_debug_info_locate(&file->debug_info, address, functions);
    int count = 0;
    for (int i = 0; i < found; i++) {
        const bool is_inlined = i + 1 < found;
        /* Clang wraps a body in a second function. Inlined, the two are one, at the inner line. */
        if (is_inlined && is_outlined(mangled_name_of(NULL, &functions[i]))) {
            functions[i + 1].file = functions[i].file;
            functions[i + 1].line = functions[i].line;
            continue;
        }
        struct prof_location *location = &locations[count++];
        *location = (struct prof_location){
            .file = functions[i].file, .line = functions[i].line, .is_inlined = is_inlined};
        if (name_function(file, is_inlined ? NULL : symbol, &functions[i], location))
            return -ENOMEM;
    }
    return found < 0 ? found : count;
}
