#include "sources/cuda/pc/modules.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/intern.h"
#include "base/map.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_KEPT_BYTES (UINT64_C(512) << 20)

struct module {
    uint32_t id;
    struct prof_map places; /* from a function and offset to the file's id and the line */
    size_t size;            /* 0 if it has no line table */
    char cubin[];
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct prof_map modules; /* by checksum */
static struct prof_intern files;
static uint64_t kept_bytes;

static bool has_line_table(const CUpti_ModuleResourceData *loaded)
{
    static const char section[] = ".debug_line";
    return memmem(loaded->pCubin, loaded->cubinSize, section, sizeof section);
}

static void describe(uint32_t id, uint64_t checksum, size_t size)
{
    char build_id[17];
    snprintf(build_id, sizeof build_id, "%016" PRIx64, checksum);
    char uri[32];
    snprintf(uri, sizeof uri, "cubin:%s", build_id);
    prof_code_object_info info = {.header = {.size = sizeof info, .kind = PROF_KIND_CODE_OBJECT},
                                  .id = id,
                                  .process = PROF_OWN_PROCESS,
                                  .uri = uri,
                                  .build_id = build_id,
                                  .load_bytes = size,
                                  .load_ns = prof_local_now()};
    prof_source_keep_description(&info.header);
}

/* The module is copied, since its samples may come after it is unloaded. */
static void add(uint64_t checksum, const CUpti_ModuleResourceData *loaded)
{
    bool is_kept = kept_bytes + loaded->cubinSize <= MAX_KEPT_BYTES && has_line_table(loaded);
    size_t size = is_kept ? loaded->cubinSize : 0;
    struct module *module = calloc(1, sizeof *module + size);
    if (!module || !prof_map_set(&modules, checksum, (uintptr_t)module)) {
        free(module);
        return;
    }
    module->id = prof_source_new_id(PROF_KIND_CODE_OBJECT);
    module->size = size;
    memcpy(module->cubin, loaded->pCubin, size);
    kept_bytes += size;
    describe(module->id, checksum, loaded->cubinSize);
}

void prof_cuda_module_loaded(const CUpti_ModuleResourceData *loaded)
{
    CUpti_GetCubinCrcParams crc = {.size = CUpti_GetCubinCrcParamsSize,
                                   .cubinSize = loaded->cubinSize,
                                   .cubin = loaded->pCubin};
    if (!loaded->pCubin || prof_cuda.cuptiGetCubinCrc(&crc) != CUPTI_SUCCESS || !crc.cubinCrc)
        return;
    pthread_mutex_lock(&mutex);
    if (!prof_map_get(&modules, crc.cubinCrc))
        add(crc.cubinCrc, loaded);
    pthread_mutex_unlock(&mutex);
}

/* 0 if out of memory. */
static uint32_t file_id(const char *folder, const char *name)
{
    bool is_relative = folder && folder[0] && name[0] != '/';
    char *path = is_relative ? prof_path_join(folder, name) : strdup(name);
    const char *interned = path ? prof_intern_add(&files, path, strlen(path)) : NULL;
    free(path);
    return interned ? prof_intern_prefix(interned)->id : 0;
}

/* The file's id and the line. Without a file, the line is 1, since a map cannot keep a 0. */
static uint64_t look_up(const struct module *module, const CUpti_PCSamplingPCData *pc)
{
    CUpti_GetSassToSourceCorrelationParams source = {.size =
                                                         CUpti_GetSassToSourceCorrelationParamsSize,
                                                     .cubin = module->cubin,
                                                     .cubinSize = module->size,
                                                     .functionName = pc->functionName,
                                                     .pcOffset = pc->pcOffset};
    if (prof_cuda.cuptiGetSassToSourceCorrelation(&source) != CUPTI_SUCCESS)
        return prof_pair(0, 1);
    uint32_t file = source.fileName ? file_id(source.dirName, source.fileName) : 0;
    free(source.fileName);
    free(source.dirName);
    return prof_pair(file, file ? source.lineNumber : 1);
}

static void locate_in(struct module *module, const CUpti_PCSamplingPCData *pc,
                      prof_pc_sample *sample)
{
    uint64_t key = prof_pair(pc->functionIndex + 1, (uint32_t)pc->pcOffset);
    uint64_t place = prof_map_get(&module->places, key);
    if (!place) {
        place = look_up(module, pc);
        prof_map_set(&module->places, key, place);
    }
    if (place >> 32) {
        sample->file = prof_intern_get(&files, place >> 32);
        sample->line = (uint32_t)place;
    }
}

void prof_cuda_module_locate(const CUpti_PCSamplingPCData *pc, prof_pc_sample *sample)
{
    pthread_mutex_lock(&mutex);
    struct module *module = pc->cubinCrc ? (void *)prof_map_get(&modules, pc->cubinCrc) : NULL;
    pthread_mutex_unlock(&mutex);
    if (!module)
        return;
    sample->code_object = module->id;
    if (module->size && pc->functionName)
        locate_in(module, pc, sample);
}

void prof_cuda_modules_forget(void)
{
    pthread_mutex_init(&mutex, NULL);
    pthread_mutex_init(&files.mutex, NULL);
    modules = (struct prof_map){0};
}
