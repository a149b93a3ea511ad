#include "sources/cuda/kernels.h"

#include "base/intern.h"
#include "base/map.h"
#include "symbols/core/demangle.h"

#include <stdlib.h>

struct prof_gpu_selection prof_cuda_selection;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct prof_intern mangled_names;
static struct prof_map kernels; /* by the address of the interned name */

static prof_kernel_info description_of(const struct prof_cuda_kernel *kernel)
{
    return (prof_kernel_info){
        .header = {.size = sizeof(prof_kernel_info), .kind = PROF_KIND_KERNEL},
        .id = kernel->id,
        .name = kernel->name,
        .mangled_name = kernel->mangled_name};
}

static struct prof_cuda_kernel *add(const char *interned_name)
{
    struct prof_cuda_kernel *kernel = calloc(1, sizeof *kernel);
    char *name = prof_demangle(interned_name);
    if (!kernel || !name || !prof_map_set(&kernels, (uintptr_t)interned_name, (uintptr_t)kernel)) {
        free(kernel);
        free(name);
        return NULL;
    }
    kernel->id = prof_source_new_id(PROF_KIND_KERNEL);
    kernel->name = name;
    kernel->mangled_name = interned_name;
    prof_kernel_info info = description_of(kernel);
    prof_source_keep_description(&info.header);
    return kernel;
}

struct prof_cuda_kernel *prof_cuda_kernel_named(const char *mangled_name)
{
    const char *name = mangled_name ? mangled_name : "(unnamed kernel)";
    const char *interned = prof_intern_add(&mangled_names, name, strlen(name));
    if (!interned)
        return NULL;
    pthread_mutex_lock(&mutex);
    struct prof_cuda_kernel *kernel = (void *)prof_map_get(&kernels, (uintptr_t)interned);
    if (!kernel)
        kernel = add(interned);
    pthread_mutex_unlock(&mutex);
    return kernel;
}

void prof_cuda_kernel_set_resources(struct prof_cuda_kernel *kernel, uint32_t registers,
                                    uint32_t shared_bytes, uint32_t local_bytes)
{
    if (kernel->has_resources)
        return;
    kernel->has_resources = true;
    prof_kernel_info info = description_of(kernel);
    info.vector_registers = registers;
    info.group_segment_bytes = shared_bytes;
    info.private_segment_bytes = local_bytes;
    prof_source_keep_description(&info.header);
}

bool prof_cuda_kernel_select(struct prof_cuda_kernel *kernel)
{
    return prof_gpu_select(&prof_cuda_selection, kernel->name, kernel->mangled_name,
                           &kernel->verdict);
}

void prof_cuda_kernels_forget(void)
{
    prof_cuda_selection = (struct prof_gpu_selection){0};
    pthread_mutex_init(&mutex, NULL);
    pthread_mutex_init(&mangled_names.mutex, NULL);
    kernels = (struct prof_map){0};
}
