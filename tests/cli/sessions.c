/* The commands on what real sessions record: finished, running and killed. */
#include "support/command.h"
#include "support/gate.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define STACKS "[.threads[] | \"\\(.name) \\(.state): \\([.regions[].name] | join(\" \"))\"] | sort"

static void *record_steps(void *unused)
{
    PROF_BEGIN("run");
    for (int i = 0; i < 5000; i++) {
        PROF_BEGIN_IN("step", "cpu");
        prof_begin(i % 5 ? "compute" : "step");
        prof_end();
        prof_counter("residual", i);
        PROF_END();
    }
    prof_mark("done");
    PROF_END();
    return unused;
}

Test(sessions, report_and_info_count_every_thread)
{
    prof_session *session = start_session(0);
    run_threads(3, record_steps, NULL);
    ASSERT_OK(prof_session_destroy(session));

    const char *json = JSON_OF("report", "--tree", "--sort", "name");
    ASSERT_TEXT(jq(json, "[.tree[] | \"\\(.depth) \\(.name) \\(.calls)\"] | join(\", \")"),
                "0 run 3, 1 step 15000, 2 compute 12000, 2 step 3000");
    ASSERT_TEXT(jq(json, "([.regions[].self_ns] | add) == .tree[0].total_ns"), "true");
    ASSERT_TEXT(jq(JSON_OF("info"), "[.complete, .processes, .records, .dropped]"),
                "[true,1,45006,0]");
}

Test(sessions, summary_mode_gives_the_same_report)
{
    const prof_session_opts opts = {.size = sizeof opts, .store = scratch_path("events.prof")};
    prof_session *events = NULL;
    ASSERT_OK(prof_session_create(&opts, &events));
    ASSERT_OK(prof_session_start(events));
    prof_session *summaries = start_session(PROF_SESSION_SUMMARY);
    run_threads(2, record_steps, NULL);
    ASSERT_OK(prof_session_flush(summaries));
    record_steps(NULL);
    ASSERT_OK(prof_session_destroy(summaries));
    ASSERT_OK(prof_session_destroy(events));

    static const char filter[] =
        "del(.run, .counters[].last, (.findings[] | select(.kind == \"thread_imbalance\")))";
    ASSERT_TEXT(jq(JSON_OF("report", "--tree"), filter),
                jq(output_of(PROF("report", "--tree", "--format", "json", opts.store)), filter));
    ASSERT_TEXT(jq(JSON_OF("info"), "[.records, .parts[0].mode]"), "[45006,\"summary\"]");
}

static struct gate hang = GATE_INIT;

static void *hang_in_receive(void *unused)
{
    prof_thread_name("worker");
    PROF_SCOPE("receive");
    gate_pass(&hang);
    return unused;
}

static prof_session *start_hung_job(pthread_t *worker)
{
    prof_session *session = start_session(0);
    prof_thread_name("main");
    PROF_BEGIN("solve");
    PROF_BEGIN("finished");
    PROF_END();
    PROF_BEGIN("barrier");
    *worker = thread_start(hang_in_receive, NULL);
    gate_await_arrivals(&hang, 1);
    sleep_ms(20);
    REQUIRE(prof_session_flush(session) == 0);
    return session;
}

Test(sessions, stacks_of_a_hung_job)
{
    pthread_t worker;
    prof_session *session = start_hung_job(&worker);
    const char *json = JSON_OF("stacks");
    ASSERT_TEXT(jq(json, STACKS), "[\"main running: solve barrier\",\"worker running: receive\"]");
    ASSERT_TEXT(jq(json, "all(.threads[].regions[]; .elapsed_ns > 15e6 and "
                         "(now - .start_unix_ns / 1e9 | . > 0 and . < 60))"),
                "true");
    ASSERT_TEXT(jq(JSON_OF("stacks", "--thread", "worker"), STACKS),
                "[\"worker running: receive\"]");
    ASSERT_CONTAINS(TEXT_OF("stacks"), "    barrier  (sessions.c:");

    gate_open(&hang);
    thread_join(worker);
    PROF_END();
    PROF_END();
    ASSERT_OK(prof_session_destroy(session));
    ASSERT_TEXT(jq(JSON_OF("stacks"), ".threads"), "[]");
    ASSERT_CONTAINS(TEXT_OF("stacks"), "no thread is inside a region");
}

Test(sessions, every_command_on_a_killed_job)
{
    scratch_dir();
    pid_t child = fork();
    REQUIRE(child >= 0);
    if (!child) {
        pthread_t worker;
        start_hung_job(&worker);
        raise(SIGKILL);
    }
    REQUIRE(waitpid(child, NULL, 0) == child);

    ASSERT_TEXT(jq(JSON_OF("stacks"), STACKS),
                "[\"main interrupted: solve barrier\",\"worker interrupted: receive\"]");
    ASSERT_TEXT(jq(JSON_OF("report", "--sort", "name"), "[.complete, (.regions[] | .name, .open)]"),
                "[false,\"barrier\",1,\"finished\",0,\"receive\",1,\"solve\",1]");
    ASSERT_CONTAINS(TEXT_OF("report"), "ended without stopping");
    ASSERT_CONTAINS(TEXT_OF("top"), " in barrier\n");

    const char *saved = scratch_path("saved.prof");
    ASSERT_TEXT(
        jq(JSON_OF("check", "-o", saved), "[.damaged, .complete, .saved, .problems[].type]"),
        "[false,false,4,\"interrupted\"]");
    ASSERT_TEXT(jq(output_of(PROF("report", "-f", "json", saved)), ".regions"),
                jq(JSON_OF("report"), ".regions"));
}
