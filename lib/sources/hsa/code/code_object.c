#include "sources/hsa/code/code_object.h"

#include "base/clock.h"
#include "symbols/core/object.h"

#include <stdlib.h>

struct member {
    struct prof_hsa_kernel *kernel;
};

struct scan {
    struct prof_hsa_code_object *object;
    const struct prof_hsa_agent *agent;
    const struct hsa_loader *loader;
};

static hsa_status add_symbol(hsa_handle executable, hsa_handle symbol, void *data)
{
    (void)executable;
    const struct scan *scan = data;
    struct prof_hsa_code_object *object = scan->object;
    uint32_t type = 0;
    uint64_t descriptor = 0;
    HSA(executable_symbol_get_info)(symbol, HSA_SYMBOL_TYPE, &type);
    if (type == HSA_SYMBOL_IS_KERNEL)
        HSA(executable_symbol_get_info)(symbol, HSA_SYMBOL_KERNEL_OBJECT, &descriptor);
    struct member *member = prof_hsa_code_object_holds(object, descriptor)
                                ? prof_list_append(&object->kernels, sizeof *member)
                                : NULL;
    if (member && !(member->kernel = prof_hsa_add_kernel(symbol, descriptor, object->info.id,
                                                         scan->agent, scan->loader)))
        object->kernels.count--;
    return HSA_SUCCESS;
}

static int by_entry(const void *left, const void *right)
{
    uint64_t left_entry = ((const struct member *)left)->kernel->entry;
    uint64_t right_entry = ((const struct member *)right)->kernel->entry;
    return (left_entry > right_entry) - (left_entry < right_entry);
}

struct prof_hsa_code_object *prof_hsa_code_object_open(hsa_handle executable, hsa_handle loaded,
                                                       uint64_t load_ns,
                                                       const struct hsa_loader *loader)
{
    hsa_info_getter *get_info = loader->code_object_get_info;
    hsa_handle agent_handle = 0;
    get_info(loaded, HSA_LOADED_AGENT, &agent_handle);
    const struct prof_hsa_agent *agent = prof_hsa_find_agent(agent_handle);
    struct prof_hsa_code_object *object = agent ? calloc(1, sizeof *object) : NULL;
    if (!object)
        return NULL;

    uint32_t uri_length = 0;
    get_info(loaded, HSA_LOADED_URI_LENGTH, &uri_length);
    object->uri = calloc(1, (size_t)uri_length + 1);
    if (object->uri)
        get_info(loaded, HSA_LOADED_URI, object->uri);
    bool has_build_id = object->uri && prof_hsa_image_build_id(object->uri, object->build_id);
    object->executable = executable;
    object->info = (prof_code_object_info){
        .header = {.size = sizeof object->info, .kind = PROF_KIND_CODE_OBJECT, .agent = agent->id},
        .id = prof_source_new_id(PROF_KIND_CODE_OBJECT),
        .process = PROF_OWN_PROCESS,
        .uri = object->uri,
        .build_id = has_build_id ? object->build_id : NULL,
        .load_ns = load_ns};
    get_info(loaded, HSA_LOADED_BASE, &object->info.load_address);
    get_info(loaded, HSA_LOADED_SIZE, &object->info.load_bytes);
    get_info(loaded, HSA_LOADED_DELTA, &object->info.load_delta);
    prof_source_keep_description(&object->info.header);

    HSA(executable_iterate_symbols)(executable, add_symbol, &(struct scan){object, agent, loader});
    if (object->kernels.count)
        qsort(object->kernels.items, object->kernels.count, sizeof(struct member), by_entry);
    return object;
}

void prof_hsa_code_object_close(struct prof_hsa_code_object *object)
{
    const struct member *members = object->kernels.items;
    for (size_t i = 0; i < object->kernels.count; i++)
        prof_hsa_remove_kernel(members[i].kernel);
    object->info.unload_ns = prof_local_now();
    prof_source_keep_description(&object->info.header);
    prof_object_close(object->lines);
    prof_list_free(&object->kernels);
    free(object->uri);
    free(object);
}

/* The last one that begins at or before the address, or NULL. */
static struct prof_hsa_kernel *kernel_before(const struct prof_hsa_code_object *object,
                                             uint64_t address)
{
    size_t low = 0;
    size_t high = object->kernels.count;
    const struct member *members = object->kernels.items;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (members[middle].kernel->entry <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? members[low - 1].kernel : NULL;
}

static void note_size(const Elf64_Sym *symbol, const char *name, void *data)
{
    (void)name;
    const struct prof_hsa_code_object *object = data;
    uint64_t address = symbol->st_value + object->info.load_delta;
    struct prof_hsa_kernel *kernel = kernel_before(object, address);
    if (kernel && kernel->entry == address)
        kernel->code_bytes = symbol->st_size;
}

void prof_hsa_code_object_read_image(struct prof_hsa_code_object *object)
{
    size_t size;
    char *image =
        object->uri && !object->is_image_read ? prof_hsa_image_read(object->uri, &size) : NULL;
    object->is_image_read = true;
    if (!image)
        return;
    prof_image_visit_functions(image, size, note_size, object);
    object->lines = prof_object_adopt(image, size);
}

void prof_hsa_code_object_locate(const struct prof_hsa_code_object *object, uint64_t address,
                                 prof_pc_sample *sample)
{
    sample->code_object = object->info.id;
    sample->offset = address - object->info.load_address;
    /* Past a kernel's end lie the functions that kernels call. */
    const struct prof_hsa_kernel *kernel = kernel_before(object, address);
    if (kernel && (!kernel->code_bytes || address - kernel->entry < kernel->code_bytes)) {
        sample->kernel = kernel->id;
        sample->name = kernel->name;
        sample->offset = address - kernel->entry;
    }
    sample->line =
        prof_object_line(object->lines, address - object->info.load_delta, &sample->file);
}
