#include "session/settings/adapters.h"

#include "base/text.h"

static bool parse_align(const char *text, uint64_t *value)
{
    *value = 0;
    return prof_same_word(text, "auto") || prof_switch_type.parse(text, value);
}

static const struct prof_setting_type align_type = {parse_align, "auto, on or off", "WHEN"};

static const struct prof_setting mpi[] = {
    {"mpi", &prof_switch_type, 0, "record MPI calls and messages", false},
    {"mpi-align", &align_type, 0,
     "on: measure the ranks' clocks with messages; off or auto: send none", false},
    {0}};
static const struct prof_setting openmp[] = {
    {"openmp", &prof_switch_type, 0, "record OpenMP constructs, tasks and waits", false}, {0}};
static const struct prof_setting kokkos[] = {
    {"kokkos", &prof_switch_type, 0, "record Kokkos kernels, regions, fences and memory", false},
    {0}};
static const struct prof_setting roctx[] = {
    {"roctx", &prof_switch_type, 0, "stand in for AMD's ROCTx library", false}, {0}};

const struct prof_adapter prof_adapters[] = {
    {mpi, "no MPI call has reached the adapter", "use prof run --mpi, or link prof::mpi"},
    {openmp, "no runtime has started the adapter, and GCC's libgomp cannot",
     "use prof run --openmp, or link prof::ompt; run a program that was built with GCC on LLVM's "
     "runtime, with LD_PRELOAD=libomp.so.5"},
    {kokkos, "Kokkos has not loaded the connector",
     "use prof run --kokkos, or put libprof-kokkos.so in KOKKOS_TOOLS_LIBS"},
    {roctx, "no ROCTx call has reached the adapter", "use prof run --roctx, or link prof::roctx"},
    {0}};

size_t prof_adapter_index(const char *name)
{
    size_t index = 0;
    while (prof_adapters[index].settings &&
           !prof_same_word(prof_adapters[index].settings->name, name))
        index++;
    return index;
}
