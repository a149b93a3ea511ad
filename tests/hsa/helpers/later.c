#include "later.h"

#include "models.h"

#include <dlfcn.h>

static bool lengthens_tables(const char *words)
{
    return strstr(words, "tables") || strstr(words, "future");
}

struct later_runtime *use_later_runtime(const char *words)
{
    need_simulation("stand in for a later runtime");
    if (lengthens_tables(words))
        need_rocm_6("have its tables lengthened");
    const char *others = getenv("HSA_TOOLS_LIB");
    setenv("HSA_TOOLS_LIB", scratch_text("\"%s\" %s", LATER_RUNTIME_PATH, others ? others : ""), 1);
    setenv(LATER_RUNTIME, words, 1);
    void *library = dlopen(LATER_RUNTIME_PATH, RTLD_NOW);
    cr_assert_not_null(library, "%s", dlerror());
    return dlsym(library, "later_runtime");
}

struct rig later_start(const char *words, struct later_runtime **runtime)
{
    *runtime = use_later_runtime(words);
    struct rig rig = rig_start("gpu");
    if (lengthens_tables(words))
        (*runtime)->finish();
    return rig;
}
