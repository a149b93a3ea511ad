/* Values as people read them. Results are values, for use as f(x).text. */
#ifndef PROF_ANALYSIS_FINDINGS_PHRASES_H
#define PROF_ANALYSIS_FINDINGS_PHRASES_H

#include <stdint.h>

struct prof_phrase {
    char text[64];
};

struct prof_phrase prof_say_duration(uint64_t ns); /**< "1.25 ms" */
struct prof_phrase prof_say_bytes(uint64_t bytes); /**< "1.50 GiB" */
struct prof_phrase prof_say_count(uint64_t count); /**< "1,250,000" */
struct prof_phrase prof_say_share(double share);   /**< "42%" or "4.2%", where 1 is everything */

/** "1 thread", "2 threads", "2 processes". */
struct prof_phrase prof_say_amount(uint64_t count, const char *noun);

/** " in 3 of 8 parts", or nothing if there is only one. */
struct prof_phrase prof_say_in_parts(uint32_t some, uint32_t all);

struct prof_phrase prof_say_date(uint64_t unix_ns); /**< "2025-03-01 14:05:09", in local time */

/** "0.25", "61626", and from a million on "2.680 M". */
struct prof_phrase prof_say_real(double real);

/** As a change: "+20.0%" for 1.2, and "12.0x" for 12. */
struct prof_phrase prof_say_ratio(double ratio);

/* The words that text and JSON share. */
const char *prof_say_part_state(uint32_t state);
const char *prof_say_layout(uint32_t layout);

#endif
