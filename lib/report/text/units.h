/* Values as the command writes them. Results are values, for use as f(x).text. */
#ifndef PROF_REPORT_TEXT_UNITS_H
#define PROF_REPORT_TEXT_UNITS_H

#include "analysis/findings/phrases.h"

struct prof_phrase prof_say_date(uint64_t unix_ns); /**< "2025-03-01 14:05:09", in local time */

/** "0.25", "61626", and from a million on "2.680 M". */
struct prof_phrase prof_say_real(double real);

/** As a change: "+20.0%" for 1.2, and "12.0x" for 12. */
struct prof_phrase prof_say_ratio(double ratio);

/* The words that text and JSON share. */
const char *prof_say_part_state(uint32_t state);
const char *prof_say_layout(uint32_t layout);

#endif
