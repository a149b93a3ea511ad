/* The ids under which counters are recorded.
 *
 * Their descriptions last, because any later session may receive their values. So ids are reused,
 * or a program with many short sessions would pile up descriptions.
 */
#ifndef PROF_SOURCES_COUNTERS_SERIES_H
#define PROF_SOURCES_COUNTERS_SERIES_H

#include <prof/counters.h>

struct prof_series;

/* Describes the counter and its agent, unless that was done before. NULL if out of memory. */
struct prof_series *prof_series_borrow(const prof_counter_spec *spec);

/* NULL is fine. */
void prof_series_return(struct prof_series *series);

void prof_series_emit(const struct prof_series *series, uint64_t time_ns, double value);

void prof_series_forget(void);

#endif
