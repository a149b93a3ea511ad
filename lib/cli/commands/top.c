#include "analysis/run/scan.h"
#include "cli/commands/top_frame.h"
#include "cli/common_options.h"
#include "cli/values.h"
#include "report/notes.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#define SECOND_NS UINT64_C(1000000000)
#define SHORTEST_INTERVAL_NS (SECOND_NS / 1000)

enum {
    ROWS_ON_A_PIPE = 20,
    LINES_BESIDE_ROWS = 15, /* the heading, a note and the threads */
    FEWEST_ROWS = 5
};

static const struct prof_option interval_option = {"interval", 'i', "TIME",
                                                   "The time between updates. Default: 1s."};
static const struct prof_option count_option = {"count", 'c', "N",
                                                "Stop after N updates, if the job lasts so long."};
static const struct prof_option top_option = {
    "top", 'n', "N", "Show N regions, or all. Default: what fits the terminal, or 20."};

struct request {
    uint64_t interval_ns;
    uint64_t count;
    uint64_t limit;
    bool fits_terminal;
    struct prof_filter filter;
};

static int read_request(const struct prof_arguments *arguments, struct request *request)
{
    *request = (struct request){
        .interval_ns = SECOND_NS,
        .limit = ROWS_ON_A_PIPE,
        .fits_terminal = prof_output_is_terminal() && !prof_argument(arguments, &top_option),
    };
    int status = prof_value_duration(arguments, &interval_option, &request->interval_ns);
    if (!status && request->interval_ns < SHORTEST_INTERVAL_NS)
        status = prof_misuse("--interval must be at least 1 ms");
    if (!status)
        status = prof_value_limit(arguments, &count_option, &request->count);
    if (!status)
        status = prof_value_limit(arguments, &top_option, &request->limit);
    return status ? status : prof_option_filter(arguments, &request->filter);
}

/* False as soon as nobody reads the output any more. */
static bool wait_until(uint64_t time_ns)
{
    for (uint64_t now = prof_now(); now < time_ns; now = prof_now()) {
        const struct timespec pause = {(time_t)((time_ns - now) / SECOND_NS),
                                       (long)((time_ns - now) % SECOND_NS)};
        struct pollfd output = {.fd = STDOUT_FILENO}; /* errors and hang-ups need no asking for */
        if (ppoll(&output, 1, &pause, NULL) > 0)
            return false;
    }
    return true;
}

static int put_frame(const struct prof_follower *follower, struct prof_top_history *history,
                     const struct request *request, bool first)
{
    uint64_t limit = request->limit;
    if (request->fits_terminal)
        limit = prof_greater(prof_floored_difference(prof_output_height(), LINES_BESIDE_ROWS),
                             FEWEST_ROWS);
    /* No terminal mode is changed, so there is nothing to put back after an interrupt. */
    if (prof_output_is_terminal() && (follower->running || !first))
        prof_put("\033[H\033[J");
    else if (!first)
        prof_put("\n");
    return prof_top_put_frame(follower, history, limit);
}

static int follow(struct prof_follower *follower, const struct request *request)
{
    struct prof_top_history history = {0};
    int err = 0;
    for (uint64_t frames = 1; !err; frames++) {
        uint64_t began_ns = prof_now();
        err = prof_follower_update(follower, began_ns + SECOND_NS);
        if (!err)
            err = put_frame(follower, &history, request, frames == 1);
        if (err || !prof_output_flush() || !follower->running || frames == request->count)
            break;
        if (!follower->behind && !wait_until(prof_capped_sum(began_ns, request->interval_ns)))
            break;
    }
    prof_list_free(&history.totals);
    return err && err != -ENOMEM ? prof_fail("%s", prof_last_error()) : prof_exit_status_of(err);
}

static int follow_run(prof_reader *reader, const struct prof_arguments *arguments,
                      const struct request *request)
{
    /* A terminal then gets each frame in one piece, which does not flicker. */
    static char buffer[1 << 16];
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);

    prof_note_other_runs(PROF_NOTES_ON_STDERR, reader,
                         prof_argument(arguments, &prof_run_option) != NULL);
    struct prof_run run = {.filter = request->filter};
    struct prof_follower follower = {
        .store = arguments->operands[0],
        .run = prof_scan_selected_run(reader, NULL).name,
        .profile = prof_profile_create(&run),
    };
    int status = follower.profile ? follow(&follower, request) : prof_exit_status_of(-ENOMEM);
    prof_follower_free(&follower);
    prof_profile_destroy(follower.profile);
    prof_run_free(&run);
    return status;
}

static int run_top(const struct prof_arguments *arguments)
{
    struct request request;
    prof_reader *reader = NULL;
    int status = read_request(arguments, &request);
    if (!status)
        status = prof_option_open_store(arguments, &reader);
    if (!status)
        status = follow_run(reader, arguments, &request);
    prof_reader_close(reader);
    prof_filter_free(&request.filter);
    return status;
}

const struct prof_command prof_top_command = {
    .name = "top",
    .summary = "Follow a running job",
    .description = "Shows the regions that took the most self time since the previous update "
                   "(`recent`), their totals so far, and where the threads are now. It redraws on "
                   "a terminal, prints one block after another elsewhere, and ends when the job "
                   "does.",
    .examples = {"prof top run.prof", "prof top --interval 10s --count 6 run.prof > top.log"},
    .operands = {"STORE"},
    .options = {&interval_option, &count_option, &top_option, &prof_rank_option,
                &prof_thread_option, &prof_category_option, &prof_run_option},
    .run = run_top,
};
