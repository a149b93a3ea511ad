#include "models.h"

#include "rig.h"

#include <dlfcn.h>

/* This function came after ROCm 5.2, and so did the gfx942. */
static bool runtime_is_new(void)
{
    return dlsym(RTLD_DEFAULT, "hsa_amd_spm_acquire") != NULL;
}

const struct simulated_model *simulate_model(const char *architecture)
{
    need_simulation("be another GPU");
    const struct simulated_model *model = simulated_model_named(architecture);
    cr_assert_not_null(model, "%s is not simulated", architecture);
    if (model->xccs > 1 && !runtime_is_new())
        cr_skip_test("this runtime knows no %s; the test hsa.rocr6 has a newer one", architecture);
    setenv(SIMULATED_MODEL, architecture, 1);
    return model;
}

void *load_aqlprofile(void)
{
    void *library = dlopen(gpus_aqlprofile_path(), RTLD_NOW);
    if (!library && getenv("PROF_TEST_ROCM"))
        cr_skip_test("this ROCm has no aqlprofile: %s", dlerror());
    cr_assert_not_null(library, "%s", dlerror());
    return library;
}

bool is_rocm_6(void)
{
    return runtime_is_new() && !dlsym(RTLD_DEFAULT, "hsa_amd_portable_export_dmabuf_v2");
}

void need_rocm_6(const char *what_for)
{
    if (!runtime_is_new())
        cr_skip_test("this runtime cannot %s; the test hsa.rocr6 has a newer one", what_for);
}

void need_aqlprofile(void)
{
    need_rocm_6("be profiled");
    load_aqlprofile();
}

void offer_aqlprofile_to_children(void)
{
    need_aqlprofile();
    const char *path = gpus_aqlprofile_path();
    const char *others = getenv("LD_LIBRARY_PATH");
    setenv("LD_LIBRARY_PATH",
           scratch_text("%s%s%.*s", others ? others : "", others ? ":" : "",
                        (int)(strrchr(path, '/') - path), path),
           1);
}

void need_streaming(void)
{
    if (!runtime_is_new())
        cr_skip_test("this runtime has no streaming counters; the test hsa.rocr6 has a newer one");
    if (!dlsym(load_aqlprofile(), "aqlprofile_spm_create_packets"))
        cr_skip_test("this aqlprofile has no streaming counters");
}
