/* The sequences of MI200 register accesses, against a model of the index and data pair. */
#include "sources/counters/providers/mi200_registers.h"
#include "support/check.h"
#include "support/scratch.h"

enum {
    DRIVERS_REGISTER = 0x1234
};

struct model {
    uint32_t index;
    uint64_t pcie;
    uint64_t growth_per_access;
    uint32_t xgmi_selection;
    unsigned accesses;
    unsigned driver_comes_at; /* the access before which the driver moves the index */
    bool is_gone;
    const char *writes;
};

static void pass_time(struct model *model)
{
    model->pcie += model->growth_per_access;
    if (++model->accesses == model->driver_comes_at)
        model->index = DRIVERS_REGISTER;
}

static uint32_t load(void *device, uint32_t offset)
{
    struct model *model = device;
    pass_time(model);
    if (model->is_gone)
        return UINT32_MAX;
    if (offset == 0x38)
        return model->index;
    ASSERT_EQ(offset, 0x3c);
    switch (model->index) {
    case 0x11180238:
        return (uint32_t)model->pcie;
    case 0x11180938: /* its upper half is another counter's */
        return (uint32_t)(model->pcie >> 32) | model->accesses << 16;
    case 0x1d098:
        return model->xgmi_selection;
    case 0x1d09c:
        return 0x80000001;
    default:
        return 0xbad;
    }
}

static void store(void *device, uint32_t offset, uint32_t value)
{
    struct model *model = device;
    pass_time(model);
    if (offset == 0x38) {
        model->index = value;
        return;
    }
    ASSERT_EQ(offset, 0x3c);
    if (model->index == 0x1d05c)
        model->xgmi_selection = value;
    model->writes = scratch_text("%s%x=%x ", model->writes, model->index, value);
}

static struct model model = {.writes = ""};
static const struct prof_mi200_bus bus = {load, store, &model};

Test(registers, pcie_is_started_read_and_stopped)
{
    uint64_t count;
    model.pcie = 0xabcd12345678;
    cr_assert(prof_mi200_pcie_start(&bus, 59));
    cr_assert(prof_mi200_pcie_read(&bus, &count));
    cr_assert(prof_mi200_pcie_stop(&bus));
    ASSERT_EQ(count, 0xabcd12345678);
    ASSERT_TEXT(model.writes, "11180250=0 11180234=3b 11180200=5 11180200=2 ");
}

Test(registers, each_xgmi_link_is_selected_and_read)
{
    uint64_t count;
    cr_assert(prof_mi200_xgmi_read(&bus, 0, &count));
    cr_assert(prof_mi200_xgmi_read(&bus, 7, &count));
    ASSERT_EQ(count, 0x8000000100521af5);
    ASSERT_TEXT(model.writes, "1d05c=4b1af5 1d05c=521af5 ");
}

Test(registers, a_carry_at_any_moment_tears_no_reading)
{
    model.growth_per_access = 1;
    for (uint64_t before_carry = 0; before_carry < 16; before_carry++) {
        uint64_t start = model.pcie = (UINT64_C(7) << 32) - before_carry;
        uint64_t count;
        cr_assert(prof_mi200_pcie_read(&bus, &count));
        ASSERT_LE(start, count);
        ASSERT_LE(count, model.pcie);
    }
}

Test(registers, a_reading_survives_the_driver_moving_the_index_at_any_moment)
{
    for (unsigned moment = 1; moment <= 12; moment++) {
        model = (struct model){.pcie = 0x500000009, .driver_comes_at = moment};
        uint64_t count;
        cr_assert(prof_mi200_pcie_read(&bus, &count));
        ASSERT_EQ(count, 0x500000009);
    }
}

Test(registers, no_data_is_written_unless_the_index_reads_back)
{
    model.driver_comes_at = 2;
    cr_assert(prof_mi200_pcie_stop(&bus));
    model.is_gone = true;
    uint64_t count;
    cr_assert_not(prof_mi200_pcie_start(&bus, 35));
    cr_assert_not(prof_mi200_xgmi_read(&bus, 0, &count));
    cr_assert_not(prof_mi200_pcie_read(&bus, &count));
    ASSERT_TEXT(model.writes, "11180200=2 ");
}
