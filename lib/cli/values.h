/* Reading the values of options. Letter case and surrounding spaces do not count.
 *
 * Each call gives an exit status, after naming a bad value. For an option that was not given, it
 * leaves the result alone.
 */
#ifndef PROF_CLI_VALUES_H
#define PROF_CLI_VALUES_H

#include "cli/command.h"

/** One of `words`, which end with NULL. */
int prof_value_word(const struct prof_arguments *arguments, const struct prof_option *option,
                    const char *const *words, size_t *index);

/** A whole number, or "all" for 0. */
int prof_value_limit(const struct prof_arguments *arguments, const struct prof_option *option,
                     uint64_t *limit);

/** Such as "1.5 ms". A bare number is seconds. */
int prof_value_duration(const struct prof_arguments *arguments, const struct prof_option *option,
                        uint64_t *ns);

/** Such as "5%" or "5". A bare fraction is refused, as 0.05 could be either. */
int prof_value_percent(const struct prof_arguments *arguments, const struct prof_option *option,
                       double *percent);

/** Sets one of the two, by the unit, which only 0 may lack. */
int prof_value_share_or_duration(const struct prof_arguments *arguments,
                                 const struct prof_option *option, double *percent, uint64_t *ns);

#endif
