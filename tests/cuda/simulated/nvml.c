#include "../support/recorded.h"
#include "support/warnings.h"

#include <prof/counters.h>

#include <string.h>
#include <unistd.h>

TestSuite(nvml, .init = warnings_capture, .timeout = 60);

static void sample_briefly(const char *settings)
{
    struct recording recording = record_to_store(settings);
    do {
        usleep(20000);
        ASSERT_OK(prof_session_flush(recording.session));
        read_recorded(recording.store);
    } while (trace_count(recorded, PROF_KIND_COUNTER_VALUE) < 12);
    finish_and_read(recording);
}

/* The first GPU's counter grows by multiples of `step`, and at least once by just that. */
static void assert_growth(const char *name, uint64_t step)
{
    uint64_t last = 0;
    uint64_t least_growth = UINT64_MAX;
    for (size_t i = 0; i < trace_count(recorded, PROF_KIND_COUNTER_VALUE); i++) {
        const prof_counter_value *reading = trace_nth(recorded, PROF_KIND_COUNTER_VALUE, i);
        if (strcmp(reading->name, name) != 0)
            continue;
        uint64_t growth = (uint64_t)reading->value - last;
        last = (uint64_t)reading->value;
        ASSERT_EQ(growth % step, 0);
        least_growth = growth && growth < least_growth ? growth : least_growth;
    }
    ASSERT_EQ(least_growth, step);
}

Test(nvml, nvlink_bytes_are_summed_over_the_links)
{
    sample_briefly("counters = nvml.nvlink*; counter-interval = 2 ms");
    assert_growth("nvml.nvlink_tx_bytes", 18 << 10);
    assert_growth("nvml.nvlink_rx_bytes", 36 << 10);
}

Test(nvml, pcie_bytes_go_on_past_32_bits)
{
    sample_briefly("counters = nvml.pcie_rx_bytes; counter-agents = c0:00.0; "
                   "counter-interval = 2 ms");
    assert_growth("nvml.pcie_rx_bytes", UINT64_C(3) << 30);
}

static void count_refusals(const prof_counter_spec *spec, void *count)
{
    if (!spec->reason)
        return;
    ASSERT_TEXT(spec->agent->name, "Simulated 1");
    ASSERT_CONTAINS(spec->reason, "Not Supported");
    ++*(size_t *)count;
}

Test(nvml, a_gpu_without_links_says_so)
{
    size_t count = 0;
    ASSERT_OK(prof_counter_list("nvml.nvlink*", NULL, count_refusals, &count));
    ASSERT_EQ(count, 2);
}
