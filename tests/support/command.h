/* Running the command, and reading its JSON with jq. */
#ifndef TESTS_SUPPORT_COMMAND_H
#define TESTS_SUPPORT_COMMAND_H

#include "maker.h"
#include "process.h"

/** Runs prof with these arguments, whatever the width of the tester's terminal. */
#define PROF(...) process_run(STRINGS(PROF_COMMAND, __VA_ARGS__), STRINGS("COLUMNS"))

/** The output of a command that must succeed on the store. */
#define TEXT_OF(...) output_of(PROF(__VA_ARGS__, the_store()))
#define JSON_OF(...) TEXT_OF(__VA_ARGS__, "--format", "json")

/* Filters that list regions as "name calls total self", and call paths with their depth first. */
#define FLAT "[.regions[] | \"\\(.name) \\(.calls) \\(.total_ns) \\(.self_ns)\"] | join(\", \")"
#define TREE \
    "[.tree[] | \"\\(.depth) \\(.name) \\(.calls) \\(.total_ns) \\(.self_ns)\"] | join(\", \")"

/** A filter that lists these values of each row of an array, as "a b, a b". */
#define ROWS(array, values) \
    "[." array "[] | [" values "] | map(tostring) | join(\" \")] | join(\", \")"

const char *output_of(struct outcome outcome);

/** What a filter makes of the JSON: compact, with bare strings, and without the last newline.
 *  The test fails unless the JSON is valid, as UTF-8 too. */
const char *jq(const char *json, const char *filter);

/** The cells of a section's first row that are not empty, as "key=value key=value". No cell of
 *  that row may be quoted. */
const char *csv_row(const char *csv, const char *section);

/** Runs a line of bash, where $0 is the command and $1 the store. */
struct outcome run_in_shell(const char *line);

/** What prof writes to a terminal of this size. It must succeed. */
const char *output_on_terminal(const char *const *argv, unsigned short columns,
                               unsigned short rows);

size_t count_of_text(const char *text, const char *part);
size_t longest_line(const char *text);

#endif
