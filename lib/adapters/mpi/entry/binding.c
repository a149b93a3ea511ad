#include "binding.h"

#include "absent.h"
#include "entry_points.h"

#include <dlfcn.h>
#include <stdio.h>

enum {
    LONGEST_NAME = 40
};

/* The build defines PROF_MPI_FAMILIES(X), with an X(family) for each adapter. */
#include <mpi_families.h>

#define DECLARE(family) extern const struct prof_mpi_adapter prof_mpi_##family##_adapter;
PROF_MPI_FAMILIES(DECLARE)

#define ADDRESS_OF(family) &prof_mpi_##family##_adapter,
static const struct prof_mpi_adapter *const adapters[] = {PROF_MPI_FAMILIES(ADDRESS_OF) NULL};

#define PROFILING_NAME(name) "PMPI_" #name,
#define PROFILING_NAME_WITHOUT_ARITY(name, arity) "PMPI_" #name,
static const char function_names[PROF_MPI_FUNCTION_COUNT][LONGEST_NAME] = {
    PROF_MPI_RECORDED(PROFILING_NAME_WITHOUT_ARITY) PROF_MPI_NEEDED(PROFILING_NAME)
        PROF_MPI_OPTIONAL(PROFILING_NAME)};

#define NAME(name) #name,
static const char object_names[PROF_MPI_OBJECT_COUNT][LONGEST_NAME] = {PROF_MPI_OBJECTS(NAME)};

const char *prof_mpi_profiling_name(enum prof_mpi_function function)
{
    return function_names[function];
}

static void look_up(const struct prof_mpi_library *library, struct prof_mpi_symbols *symbols)
{
    for (int i = 0; i < PROF_MPI_FUNCTION_COUNT; i++)
        symbols->functions[i] = prof_mpi_library_symbol(library, function_names[i]);
    /* A program has its own copies of the objects that it refers to, and MPI uses those. */
    for (int i = 0; i < PROF_MPI_OBJECT_COUNT; i++) {
        void *global = dlsym(RTLD_DEFAULT, object_names[i]);
        symbols->objects[i] = global ? global : prof_mpi_library_symbol(library, object_names[i]);
    }
}

static bool has_needed_functions(const struct prof_mpi_symbols *symbols)
{
    for (int i = PROF_MPI_RECORDED_COUNT; i < PROF_MPI_NEEDED_END; i++)
        if (!symbols->functions[i])
            return false;
    return true;
}

/* The symbol must be in the same module as the functions: two MPIs may be loaded, and a library
 * that translates from one interface to another loads both. */
static bool fits(const struct prof_mpi_adapter *adapter, const struct prof_mpi_library *library)
{
    const void *symbol =
        adapter->symbol ? prof_mpi_library_symbol(library, adapter->symbol)
                        : prof_mpi_module_symbol((struct prof_mpi_module){.path = adapter->path},
                                                 "PMPI_Comm_rank");
    return prof_mpi_module_holds(prof_mpi_module_at(library->identity), symbol);
}

static struct prof_mpi_route route_of(const struct prof_mpi_binding *binding,
                                      enum prof_mpi_function function)
{
    const char *name = function_names[function] + 1;
    void *next = prof_mpi_library_symbol(&binding->library, name);
    void *real = binding->symbols.functions[function];
    if (!binding->adapter || !real)
        return (struct prof_mpi_route){next, real, real, false};

    void *first = dlsym(RTLD_DEFAULT, name);
    bool is_tool_before =
        first && first != next && first != prof_mpi_entry_points_of(function).plain;
    /* A tool that defines the PMPI name too gets the call from the adapter. */
    bool is_tool_after =
        next && next != real && !prof_mpi_module_holds(prof_mpi_module_at(real), next);
    void *stand_in = binding->adapter->stand_ins[function];
    void *unrecorded = binding->adapter->unrecorded[function];
    return (struct prof_mpi_route){is_tool_after ? next : stand_in, stand_in,
                                   unrecorded ? unrecorded : real, is_tool_before || is_tool_after};
}

void prof_mpi_binding_fill(const struct prof_mpi_library *library, struct prof_mpi_binding *binding)
{
    binding->library = *library;
    binding->adapter = NULL;
    look_up(library, &binding->symbols);
    for (size_t i = 0; adapters[i] && !binding->adapter; i++)
        if (has_needed_functions(&binding->symbols) && fits(adapters[i], library))
            binding->adapter = adapters[i];
    for (int i = 0; i < PROF_MPI_RECORDED_COUNT; i++)
        binding->routes[i] = route_of(binding, i);
}

static void report_no_adapter(const struct prof_mpi_binding *binding)
{
    const char *path = prof_mpi_module_at(binding->library.identity).path;
    char reason[256];
    bool is_usable = has_needed_functions(&binding->symbols);
    if (is_usable)
        snprintf(reason, sizeof reason,
                 "prof was built for %s%s%s, and the program uses another MPI (%s)",
                 adapters[0]->family, adapters[1] ? " and " : "",
                 adapters[1] ? adapters[1]->family : "", path);
    else
        snprintf(reason, sizeof reason, "the PMPI functions of MPI 3.1 are missing from %s", path);
    prof_source_set_state(PROF_MPI_SOURCE, PROF_SOURCE_UNAVAILABLE, reason,
                          is_usable ? "build prof with MPI_C_COMPILER set to that MPI's mpicc"
                                    : "use an MPI that has them");
}

void prof_mpi_binding_announce(const struct prof_mpi_binding *binding)
{
    void *absent[2 * PROF_MPI_RECORDED_COUNT];
    size_t count = 0;
    for (int i = 0; i < PROF_MPI_RECORDED_COUNT; i++) {
        if (!binding->routes[i].plain)
            absent[count++] = prof_mpi_entry_points_of(i).plain;
        if (!binding->routes[i].unrecorded)
            absent[count++] = prof_mpi_entry_points_of(i).profiling;
    }
    prof_mpi_hide(absent, count);

    static const prof_source_setting align = {PROF_MPI_ALIGN_SETTING, PROF_SETTING_SWITCH, 0};
    static const prof_source_spec source = {
        .size = sizeof source, .name = PROF_MPI_SOURCE, .settings = &align, .setting_count = 1};
    prof_source_register(&source);
    if (!binding->adapter)
        report_no_adapter(binding);
}
