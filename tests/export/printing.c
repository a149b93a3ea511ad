#include "base/printing.h"

#include "support/check.h"

#include <inttypes.h>
#include <stdio.h>

static void assert_as_printf(uint64_t value)
{
    char expected[64];
    snprintf(expected, sizeof expected, "%" PRIu64 " %" PRId64, value, (int64_t)value);
    struct prof_bytes bytes = {0};
    prof_append_unsigned(&bytes, value);
    prof_append(&bytes, " ");
    prof_append_signed(&bytes, (int64_t)value);
    ASSERT_TEXT(prof_bytes_as_text(&bytes), expected);
    prof_bytes_free(&bytes);
}

Test(printing, integers_are_right_around_each_power_of_two_and_ten)
{
    uint64_t power_of_ten = 1;
    for (unsigned i = 0; i < 64; i++, power_of_ten *= 10) {
        for (uint64_t less = 0; less < 3; less++) {
            assert_as_printf((UINT64_C(1) << i) - less);
            assert_as_printf(power_of_ten - less);
        }
    }
}
