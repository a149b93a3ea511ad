#include "command.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

const char *output_of(struct outcome outcome)
{
    assert_exit_status(outcome, 0);
    return outcome.out;
}

const char *jq(const char *json, const char *filter)
{
    const char *path = scratch_path("output.json");
    write_file(path, json, strlen(json));
    /* jq mends bad UTF-8 silently. */
    output_of(RUN("iconv", "-f", "UTF-8", "-t", "UTF-16", path));
    const char *result = output_of(RUN("jq", "--compact-output", "--raw-output", filter, path));
    return scratch_text("%.*s", *result ? (int)strlen(result) - 1 : 0, result);
}

const char *csv_row(const char *csv, const char *section)
{
    const char *cell = strstr(csv, scratch_text("\n%s,", section));
    REQUIRE(cell);
    cell = strchr(cell, ',');
    const char *row = "";
    for (const char *key = strchr(csv, ','); *key == ',';) {
        REQUIRE(*cell == ',');
        int key_length = (int)strcspn(++key, ",\n");
        int length = (int)strcspn(++cell, ",\n");
        if (length)
            row =
                scratch_text("%s%s%.*s=%.*s", row, *row ? " " : "", key_length, key, length, cell);
        key += key_length;
        cell += length;
    }
    REQUIRE(*cell == '\n');
    return row;
}

struct outcome run_in_shell(const char *line)
{
    return RUN("bash", "-o", "pipefail", "-c", line, PROF_COMMAND, the_store());
}

const char *output_on_terminal(const char *const *argv, unsigned short columns, unsigned short rows)
{
    int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    REQUIRE(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    REQUIRE(ioctl(terminal, TIOCSWINSZ, &(struct winsize){.ws_row = rows, .ws_col = columns}) == 0);

    const char *words[32] = {"sh", "-c", "exec \"$@\" >\"$0\"", ptsname(terminal), PROF_COMMAND};
    for (size_t i = 0; argv[i]; i++)
        words[5 + i] = argv[i];
    struct process process = process_start(words, STRINGS("COLUMNS"));

    /* Reading fails once the other side has been opened and closed again. */
    static char output[1 << 16];
    size_t used = 0;
    for (char byte = 0; used < sizeof output && read(terminal, &byte, 1) == 1;) {
        if (byte != '\r')
            output[used++] = byte;
    }
    close(terminal);
    assert_exit_status(process_wait(process), 0);
    return scratch_text("%.*s", (int)used, output);
}

size_t count_of_text(const char *text, const char *part)
{
    size_t count = 0;
    for (const char *at = strstr(text, part); at; at = strstr(at + 1, part))
        count++;
    return count;
}

size_t longest_line(const char *text)
{
    size_t longest = 0;
    while (*text) {
        size_t length = strcspn(text, "\n");
        longest = length > longest ? length : longest;
        text += length + (text[length] != '\0');
    }
    return longest;
}
