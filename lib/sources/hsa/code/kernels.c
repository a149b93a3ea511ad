#include "sources/hsa/code/kernels.h"

#include "base/map.h"
#include "base/text.h"
#include "model/names.h"
#include "symbols/core/demangle.h"

#include <stdlib.h>

#define DESCRIPTOR_SUFFIX ".kd"
#define WAVE32_PROPERTY (1 << 10)

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct prof_map kernel_by_descriptor;
static struct prof_hsa_kernel *newest;
static struct prof_names names;

/* The descriptor counts in blocks, so these are the registers allocated and not those used. */
static void count_registers(const struct hsa_kernel_descriptor *descriptor, const char *gpu,
                            prof_kernel_info *info)
{
    uint32_t vector_blocks = (descriptor->resources1 & 0x3F) + 1;
    uint32_t scalar_field = descriptor->resources1 >> 6 & 0xF;
    if (prof_starts_with(gpu, "gfx1")) {
        info->scalar_registers = 128;
        info->vector_registers = vector_blocks * (descriptor->properties & WAVE32_PROPERTY ? 8 : 4);
        return;
    }
    info->scalar_registers = (scalar_field / 2 + 1) * 16;
    info->vector_registers = vector_blocks * 4;
    if (prof_starts_with(gpu, "gfx908"))
        info->accumulator_registers = info->vector_registers;
    /* These have one file of registers, split where the accumulators begin. */
    if (prof_starts_with(gpu, "gfx90a") || prof_starts_with(gpu, "gfx94") ||
        prof_starts_with(gpu, "gfx95")) {
        uint32_t total = vector_blocks * 8;
        uint32_t split = ((descriptor->resources3 & 0x3F) + 1) * 4;
        info->vector_registers = split < total ? split : total;
        info->accumulator_registers = total - info->vector_registers;
    }
}

static uint32_t number_of(hsa_handle symbol, uint32_t attribute)
{
    uint32_t value = 0;
    HSA(executable_symbol_get_info)(symbol, attribute, &value);
    return value;
}

static bool read_names(hsa_handle symbol, struct prof_hsa_kernel *kernel)
{
    size_t length = number_of(symbol, HSA_SYMBOL_NAME_LENGTH);
    char *mangled = calloc(1, length + 1);
    if (!mangled)
        return false;
    HSA(executable_symbol_get_info)(symbol, HSA_SYMBOL_NAME, mangled);
    char *suffix = strrchr(mangled, '.');
    if (suffix && strcmp(suffix, DESCRIPTOR_SUFFIX) == 0)
        *suffix = '\0';
    char *demangled = prof_demangle(mangled);
    bool altered = false;
    kernel->mangled_name = prof_names_add(&names, mangled, &altered);
    kernel->name = prof_names_add(&names, demangled ? demangled : mangled, &altered);
    free(demangled);
    free(mangled);
    return true;
}

struct prof_hsa_kernel *prof_hsa_add_kernel(hsa_handle symbol, uint64_t descriptor,
                                            uint32_t code_object,
                                            const struct prof_hsa_agent *agent,
                                            const struct hsa_loader *loader)
{
    struct prof_hsa_kernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel || !read_names(symbol, kernel)) {
        free(kernel);
        return NULL;
    }
    kernel->id = prof_source_new_id(PROF_KIND_KERNEL);
    kernel->descriptor = descriptor;
    prof_kernel_info info = {
        .header = {.size = sizeof info, .kind = PROF_KIND_KERNEL, .agent = agent->id},
        .id = kernel->id,
        .code_object = code_object,
        .name = kernel->name,
        .mangled_name = kernel->mangled_name,
        .argument_bytes = number_of(symbol, HSA_SYMBOL_KERNARG_SEGMENT_SIZE),
        .group_segment_bytes = number_of(symbol, HSA_SYMBOL_GROUP_SEGMENT_SIZE),
        .private_segment_bytes = number_of(symbol, HSA_SYMBOL_PRIVATE_SEGMENT_SIZE)};
    const void *host_copy = NULL;
    if (loader->query_host_address(descriptor, &host_copy) == HSA_SUCCESS && host_copy) {
        const struct hsa_kernel_descriptor *fields = host_copy;
        info.address = kernel->entry = descriptor + (uint64_t)fields->entry_offset;
        count_registers(fields, agent->architecture, &info);
    }
    prof_source_keep_description(&info.header);

    prof_lock(&mutex);
    kernel->older = newest;
    newest = kernel;
    prof_map_set(&kernel_by_descriptor, descriptor, (uintptr_t)kernel);
    prof_unlock(&mutex);
    return kernel;
}

void prof_hsa_remove_kernel(const struct prof_hsa_kernel *kernel)
{
    prof_lock(&mutex);
    prof_map_remove(&kernel_by_descriptor, kernel->descriptor);
    prof_unlock(&mutex);
}

struct prof_hsa_kernel *prof_hsa_find_kernel(uint64_t descriptor)
{
    prof_lock(&mutex);
    uint64_t kernel = prof_map_get(&kernel_by_descriptor, descriptor);
    prof_unlock(&mutex);
    return (struct prof_hsa_kernel *)(uintptr_t)kernel;
}
