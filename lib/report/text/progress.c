#include "report/text/progress.h"

#include "analysis/run/scan.h"
#include "base/arithmetic.h"
#include "report/text/escape.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum {
    DELAY_MS = 500,
    REDRAW_MS = 100,
    /* In a run of more parts none is worth a percent, and asking for their sizes would be slow. */
    MAX_SIZED_PARTS = 100,
    DEFAULT_WIDTH = 80
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_shown; /* changes under the lock; output tests it without */

static struct {
    const prof_reader *reader;
    char store[256];
    uint32_t part_count;
    uint64_t bytes_before[MAX_SIZED_PARTS + 1]; /* by part, and then all */
    uint64_t next_draw_ms;
    double done;
} watched;

static uint64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static double share_done(uint32_t part, uint64_t bytes_read)
{
    if (watched.part_count > MAX_SIZED_PARTS || !watched.bytes_before[watched.part_count])
        return (double)part / watched.part_count;
    uint64_t bytes = prof_capped_sum(watched.bytes_before[part], bytes_read);
    return (double)prof_lesser(bytes, watched.bytes_before[part + 1]) /
           (double)watched.bytes_before[watched.part_count];
}

static bool is_in_background(void)
{
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

static void draw(uint32_t part)
{
    char parts[48] = "";
    if (watched.part_count > 1)
        snprintf(parts, sizeof parts, ", part %u of %u", part + 1, watched.part_count);
    char line[512];
    size_t length =
        (size_t)snprintf(line, sizeof line, "prof: %2d%% read of %s%s",
                         watched.done < 1 ? (int)(100 * watched.done) : 99, watched.store, parts);

    /* A line that wraps could not be erased. No character is wider than it has bytes. */
    struct winsize size = {0};
    size_t width =
        ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : DEFAULT_WIDTH;
    length = prof_lesser(length, width - 1);
    while (length && ((unsigned char)line[length] & 0xc0) == 0x80)
        length--;
    fprintf(stderr, "\r%.*s\033[K", (int)length, line);
    is_shown = true;
}

static void note_progress(const prof_reader *reader, uint32_t part, uint64_t bytes_read)
{
    if (reader != watched.reader || part >= watched.part_count)
        return;
    pthread_mutex_lock(&lock);
    /* Only a new scan sets it back, as when a command goes through the run again. */
    double done = share_done(part, bytes_read);
    if (!bytes_read || done > watched.done)
        watched.done = done;
    uint64_t now = now_ms();
    if (now >= watched.next_draw_ms) {
        watched.next_draw_ms = now + REDRAW_MS;
        if (!is_in_background())
            draw(part);
    }
    pthread_mutex_unlock(&lock);
}

void prof_progress_watch(prof_reader *reader, const char *store)
{
    const char *terminal = getenv("TERM");
    if (!isatty(STDERR_FILENO) || (terminal && strcmp(terminal, "dumb") == 0))
        return;
    if (!watched.next_draw_ms)
        watched.next_draw_ms = now_ms() + DELAY_MS;
    watched.reader = reader;
    watched.done = 0;
    prof_escape_for_terminal(store, watched.store, sizeof watched.store);
    watched.part_count = prof_scan_selected_run(reader, NULL).part_count;
    for (uint32_t i = 0; watched.part_count <= MAX_SIZED_PARTS && i < watched.part_count; i++)
        watched.bytes_before[i + 1] =
            prof_capped_sum(watched.bytes_before[i], prof_scan_part_info(reader, i).bytes);
    prof_scan_listen(note_progress);
}

void prof_progress_erase(void)
{
    if (!is_shown)
        return;
    pthread_mutex_lock(&lock);
    fputs("\r\033[K", stderr);
    is_shown = false;
    pthread_mutex_unlock(&lock);
}
