/* One code object that is loaded on a GPU, with its kernels. */
#ifndef PROF_SOURCES_HSA_CODE_CODE_OBJECT_H
#define PROF_SOURCES_HSA_CODE_CODE_OBJECT_H

#include "base/list.h"
#include "sources/hsa/code/image.h"
#include "sources/hsa/code/kernels.h"

#include <prof/gpu.h>

struct prof_hsa_code_object {
    struct prof_hsa_code_object *next;
    hsa_handle executable;
    prof_code_object_info info;
    char *uri;
    char build_id[PROF_BUILD_ID_SIZE];
    struct prof_list kernels; /* pointers, by rising entry */
    bool is_image_read;
    struct prof_object *lines;
};

/* Describes it and its kernels. NULL if it is not a GPU's, or if out of memory. */
struct prof_hsa_code_object *prof_hsa_code_object_open(hsa_handle executable, hsa_handle loaded,
                                                       uint64_t load_ns,
                                                       const struct hsa_loader *loader);

/* Describes it as unloaded, and frees it. */
void prof_hsa_code_object_close(struct prof_hsa_code_object *object);

/* Gets the kernels' sizes and the source lines, once. */
void prof_hsa_code_object_read_image(struct prof_hsa_code_object *object);

static inline bool prof_hsa_code_object_holds(const struct prof_hsa_code_object *object,
                                              uint64_t address)
{
    return address - object->info.load_address < object->info.load_bytes;
}

/* Fills in where an address that it holds lies. The file's name is valid until the close. */
void prof_hsa_code_object_locate(const struct prof_hsa_code_object *object, uint64_t address,
                                 prof_pc_sample *sample);

#endif
