/* What the tests share: sessions, launches that can be found again, and checks of their times.
 * The same tests run on the simulated device and on real GPUs. */
#ifndef TESTS_HSA_HELPERS_RIG_H
#define TESTS_HSA_HELPERS_RIG_H

#include "host/gpus.h"
#include "journal.h"
#include "support/command.h"
#include "support/listener.h"
#include "support/warnings.h"

#include <prof/gpu.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define GPU_SUITE(name) TestSuite(name, .init = rig_set_up, .fini = rig_tear_down)
void rig_set_up(void);

/** Calls rig_close(). */
void rig_tear_down(void);

/** Starts the runtime, and skips the test if it has fewer GPUs than that. */
void rig_open(unsigned gpus_needed);

/** Shuts it down, if it is up. */
void rig_close(void);

bool is_simulated(void);

/** As under rocr6.sh, in place of the installed one. */
bool is_runtime_preloaded(void);

/** Skips the test on real GPUs. */
void need_simulation(const char *what_for);

/** A started session with these settings, a listener, and the_store(). */
struct recording record_with(const char *settings);

/** record_with(), rig_open(1), and a queue on the first GPU. */
struct rig {
    struct recording recording;
    struct gpu_queue queue;
};
struct rig rig_start(const char *settings);

/** Waits for the queue, and returns what recording_finish() does. */
struct trace *rig_finish(struct rig rig);
struct trace *rig_finish_with_losses(struct rig rig);

/** But for ROCm 6, a queue is intercepted only once a session has asked for GPU tracing. */
void allow_late_sessions(void);

/** Launches under the job's tag as correlation id. */
#define LAUNCH_TAGGED(queue, ...) launch_tagged(queue, (struct launch){__VA_ARGS__})
void launch_tagged(struct gpu_queue queue, struct launch launch);

/** Launches short jobs with these tags, on each of the kernels in turn. */
void launch_range(struct gpu_queue queue, uint64_t first_tag, uint64_t last_tag);

/** For job.gate: holds kernels until it is opened, at the latest by rig_close(). */
const unsigned *closed_gate(void);
void open_gate(void);

#define RECORDS(trace, kind) trace_of_kinds(trace, PROF_KIND_BIT(PROF_KIND_##kind))

/** The event of a kind with this correlation id; the test fails unless there is exactly one. */
const void *tagged_event(struct trace *trace, uint32_t kind, uint64_t tag);
const prof_dispatch *dispatch_of(struct trace *trace, uint64_t tag);

/** How many events of a kind were lost. Each such loss must have that text in its detail. */
uint64_t lost_of_kind(struct trace *trace, uint32_t kind, const char *detail);

/** The correlation ids of all dispatches, rising, between spaces. */
const char *dispatch_tags(struct trace *trace);

/** The description of the agent with this handle, found by its PCI address or as the first CPU. */
const prof_agent_info *agent_of(struct trace *trace, hsa_agent_t agent);

/** A recorded time is the one in the journal, but for the error of converting between clocks. */
void assert_true_time(uint64_t recorded_ns, uint64_t true_ns);

/** The times of a job's dispatch, or of a copy, are in order and in the past. On the simulated
 *  device they are also those of its journal. */
void assert_dispatch_times(const prof_dispatch *dispatch, uint64_t tag);
void assert_copy_times(const prof_copy *copy);

/** Runs a tool that needs no GPU, and returns its output. */
#define TOOL_OUTPUT(...) output_of(process_run(STRINGS(__VA_ARGS__), STRINGS("LD_PRELOAD")))

#endif
