/* Link speed and width. */
#include "counters/series.h"
#include "fake_tree.h"
#include "support/process.h"
#include "support/warnings.h"

static void add_link(const char *address, const char *speed, const char *width)
{
    fake_file(address, "max_link_speed", "32.0 GT/s PCIe\n");
    fake_file(address, "max_link_width", "16\n");
    fake_file(address, "current_link_speed", speed);
    fake_file(address, "current_link_width", width);
}

static void add_devices(void)
{
    fake_tree_mount();
    fake_device("7fff:00:00.0", 0x1022, 0x1480, 0x060000, NULL);
    fake_device("7fff:02:00.0", 0x1a03, 0x2000, 0x030000, "ast");
    fake_device(FAKE_CARD, 0x15b3, 0x101b, 0x020700, "mlx5_core");
    fake_device(FAKE_GPU, 0x1002, 0x740c, 0x038000, "amdgpu");
    add_link(FAKE_CARD, "2.5 GT/s PCIe\n", "8\n");
    add_link(FAKE_GPU, "16.0 GT/s PCIe\n", "16\n");
}

Test(pcie, every_device_with_a_link_is_an_agent)
{
    add_devices();
    struct listener *recording = record_briefly("counters = pcie");
    const struct series *speed = series_of(recording, "pcie.link_speed", FAKE_CARD);
    ASSERT_NEAR(speed->last, 2.5);
    ASSERT_EQ(series_of(recording, "pcie.link_width", FAKE_CARD)->last, 8);
    ASSERT_EQ(series_of(recording, "pcie.max_link_speed", FAKE_CARD)->last, 32);
    ASSERT_EQ(agent_of(recording, speed)->type, PROF_AGENT_OTHER);
    ASSERT_TEXT(agent_of(recording, speed)->name, "PCI 15b3:101b mlx5_core");
    ASSERT_EQ(count_described(recording, PROF_KIND_AGENT), 2);
    ASSERT_TEXT(listing_of("pcie.link_speed", "gpu0"), "pcie.link_speed@" FAKE_GPU);
}

Test(pcie, a_link_that_is_down_gives_no_value)
{
    add_devices();
    warnings_capture();
    add_link(FAKE_CARD, "Unknown\n", "63\n");
    struct listener *recording =
        record_briefly("counters = pcie.link_*; counter-agents = " FAKE_CARD);
    ASSERT_EQ(count_values(recording, "pcie.link_speed"), 0);
    ASSERT_EQ(count_values(recording, "pcie.link_width"), 0);
    ASSERT_CONTAINS(warnings_text(), "pcie.link_speed of " FAKE_CARD ": it gave no reading");
}

Test(pcie, the_command_shows_agents_and_reasons)
{
    add_devices();
    struct outcome outcome = RUN(PROF_COMMAND, "counters", "-c", "pcie.link_width,amdgpu.busy");
    assert_exit_status(outcome, 0);
    ASSERT_TEXT(outcome.out,
                "pcie.link_width  [lanes]\n    Lanes in use now\n"
                "    Agents: " FAKE_CARD ", gpu0 (" FAKE_GPU ")\n\n"
                "Unavailable on gpu0 (" FAKE_GPU "): this GPU or its driver does not report it\n"
                "    amdgpu.busy\n");
}

Test(pcie, missing_hardware_is_a_status_and_no_mistake)
{
    fake_tree_mount();
    warnings_capture();
    struct listener *recording = record_briefly("counters = pcie.link_speed, amdgpu.*");
    ASSERT_EQ(status_of(recording)->state, PROF_SOURCE_UNAVAILABLE);
    ASSERT_CONTAINS(warnings_text(), "no device here has a PCIe link");
    ASSERT_CONTAINS(warnings_text(), "no device here uses the amdgpu driver");
}
