/* A machine without NVIDIA's driver. */
#include "support/recorded.h"
#include "support/warnings.h"

#include <dlfcn.h>
#include <string.h>

Test(unavailable, gives_a_reason_in_silence_and_regions_are_recorded)
{
    if (dlopen("libcuda.so.1", RTLD_LAZY))
        cr_skip_test("this machine has NVIDIA's driver");
    warnings_capture();
    struct recording recording = record_to_store("gpu = on");
    prof_begin("host");
    prof_end();
    ASSERT_OK(prof_session_flush(recording.session));
    finish_and_read(recording);
    ASSERT_EQ(cuda_status()->state, PROF_SOURCE_UNAVAILABLE);
    ASSERT_CONTAINS(cuda_status()->reason, "there is no NVIDIA driver");
    cr_assert(!strstr(warnings_text(), "cuda"));
    ASSERT_EQ(trace_count(recorded, PROF_KIND_REGION), 1);
}
