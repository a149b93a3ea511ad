/* Loading the test kernels. */
#include "gpus.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

const struct kernel_names kernel_names[KERNEL_COUNT] = {
    [PLAIN] = {"plain", "plain"},
    [STENCIL] = {"_ZN7physics7stencilIdLi7EEEv3job", "void physics::stencil<double, 7>(job)"},
    [REDUCE] = {"_ZN7physics6reduceE3job", "physics::reduce(job)"}};

/* The runtime may use the file or the bytes for as long as the code is loaded, so both stay. */
static hsa_code_object_reader_t open_reader(enum code_origin origin)
{
    static int file = -1;
    static void *bytes;
    static size_t size;
    if (file < 0) {
        file = open(gpus_kernels_path(), O_RDONLY | O_CLOEXEC);
        size = (size_t)lseek(file, 0, SEEK_END);
        bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (bytes == MAP_FAILED || pread(file, bytes, size, 0) != (ssize_t)size) {
            perror(gpus_kernels_path());
            abort();
        }
    }

    hsa_code_object_reader_t reader = {0};
    if (origin == FROM_FILE)
        HSA_OK(hsa_code_object_reader_create_from_file(file, &reader));
    else
        HSA_OK(hsa_code_object_reader_create_from_memory(bytes, size, &reader));
    return reader;
}

static struct kernel find_kernel(const struct gpu *gpu, const char *mangled_name)
{
    char name[128];
    snprintf(name, sizeof name, "%s.kd", mangled_name);
    hsa_executable_symbol_t symbol = {0};
    HSA_OK(hsa_executable_get_symbol_by_name(gpu->executable, name, &gpu->agent, &symbol));

    struct kernel kernel = {0};
    HSA_OK(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
                                          &kernel.object));
    HSA_OK(hsa_executable_symbol_get_info(
        symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE, &kernel.argument_bytes));
    HSA_OK(hsa_executable_symbol_get_info(
        symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE, &kernel.group_bytes));
    HSA_OK(hsa_executable_symbol_get_info(
        symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE, &kernel.private_bytes));
    return kernel;
}

void gpus_load_code(struct gpu *gpu, enum code_origin origin)
{
    gpu->reader = open_reader(origin);
    HSA_OK(hsa_executable_create_alt(HSA_PROFILE_FULL, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT,
                                     NULL, &gpu->executable));
    HSA_OK(hsa_executable_load_agent_code_object(gpu->executable, gpu->agent, gpu->reader, NULL,
                                                 NULL));
    HSA_OK(hsa_executable_freeze(gpu->executable, NULL));
    for (size_t i = 0; i < KERNEL_COUNT; i++)
        gpu->kernels[i] = find_kernel(gpu, kernel_names[i].mangled);
}

void gpus_unload_code(struct gpu *gpu)
{
    if (!gpu->executable.handle)
        return;
    HSA_OK(hsa_executable_destroy(gpu->executable));
    HSA_OK(hsa_code_object_reader_destroy(gpu->reader));
    gpu->executable.handle = 0;
}
