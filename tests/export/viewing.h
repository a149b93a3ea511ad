/* Exporting the store, and reading the result with other people's parsers. */
#ifndef TESTS_EXPORT_VIEWING_H
#define TESTS_EXPORT_VIEWING_H

#include "support/command.h"

/** A perfetto or chrome export, as JSON with `metadata` and `shapes`. Those come by `start` and
 * `row`, with `type` (slice, instant, counter or sample), `process`, `row`, `pid`, `tid`, `track`,
 * `name`, `category`, `source`, `stop`, `depth`, `args`, `value`, `stack`, and the numbers of the
 * arrows that each `leaves` or that `arrives` there. Times have the export's `prof.origin_ns`
 * added. `options` are words for the shell. */
const char *view(const char *format, const char *options);

/** What a jq filter makes of the shapes is the same in both formats. */
void assert_both_show(const char *options, const char *filter, const char *expected);

/** Lists values of the shapes that meet a condition, as "a b, a b". */
#define SHAPES(condition, values)                   \
    "[.shapes[] | select(" condition ") | [" values \
    "] | map(tostring) | join(\" \")] | join(\", \")"

/** Lists values of both ends of each arrow, as "a > b, a > b". */
#define ARROWS(values)                                                                        \
    "[.shapes as $all | $all[] | select(.leaves) | .leaves as $id"                            \
    " | [., ($all[] | select(.arrives == $id)) | [" values "] | map(tostring) | join(\" \")]" \
    " | join(\" > \")] | join(\", \")"

/** The rows of a CSV export as a JSON array of objects, without the empty cells. */
const char *csv_as_json(const char *options);

#endif
