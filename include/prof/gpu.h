/* GPUs: their records, which are the same for every vendor, and what a tool may ask of their
 * runtimes. A session's `gpu` setting turns tracing on. Copies and allocations are in record.h.
 */
#ifndef PROF_GPU_H
#define PROF_GPU_H

#include <prof/record.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Events ---- */

/** One run of a GPU kernel. */
typedef struct prof_dispatch {
    prof_record header;
    uint64_t start_ns;
    uint64_t end_ns;
    const char *name; /**< NULL: see the description of `kernel` */
    uint64_t id;
    uint32_t kernel;
    uint32_t queue;
    uint32_t stream;
    uint32_t track;
    uint64_t grid[3]; /**< in work-items */
    uint32_t workgroup[3];
    uint32_t group_segment_bytes;
    uint32_t private_segment_bytes;
    uint32_t reserved;
    uint64_t launch_ns;
    const char *region; /**< the innermost region of the launching thread */
    uint64_t correlation;
} prof_dispatch;

/** A call into a GPU runtime. */
typedef struct prof_api_call {
    prof_record header;
    uint64_t start_ns;
    uint64_t end_ns;
    const char *name;
    const char *category; /**< the runtime: "hip", "hsa" or "cuda" */
    uint64_t id;          /**< also the id of the dispatches and copies that it launched, if any */
    uint64_t result;
    const char *region;
    uint64_t correlation;
} prof_api_call;

enum prof_issue_state {
    PROF_ISSUE_UNKNOWN = 0,
    PROF_ISSUE_ISSUED = 1,
    PROF_ISSUE_STALLED = 2
};

/** Where a GPU's waves or warps were. A field that the hardware does not give is zero. */
typedef struct prof_pc_sample {
    prof_record header;
    uint64_t time_ns;
    const char *name; /**< of the kernel */
    uint64_t count;   /**< how many alike samples this stands for */
    uint64_t offset;  /**< from the start of `kernel`, or without one of `code_object` */
    uint32_t code_object;
    uint32_t kernel;
    const char *file;
    uint32_t line;
    uint32_t issue; /**< enum prof_issue_state */
    const char *stall_reason;
    const char *instruction_type;
    uint64_t dispatch; /**< its id */
    uint64_t execution_mask;
    uint32_t workgroup[3];
    uint32_t wave;        /**< within the workgroup */
    uint32_t hardware_id; /**< the vendor's bits for the unit that ran it */
    uint32_t wave_count;  /**< on that unit */
    const char *region;
    uint64_t correlation;
} prof_pc_sample;

/** A hardware counter over one dispatch. */
typedef struct prof_dispatch_counter {
    prof_record header;
    uint64_t time_ns;
    const char *name; /**< of the counter */
    double value;
    const char *kernel_name;
    uint64_t dispatch; /**< its id */
    uint32_t counter;
    uint32_t kernel;
    const char *region;
    uint64_t correlation;
    /** Above 1 if the counters did not fit the hardware at once, so that this one is read for only
     *  one in so many of the kernel's dispatches. */
    uint64_t passes;
} prof_dispatch_counter;

/** A piece of what one shader engine wrote while a dispatch ran, as AMD's decoder takes it. The
 *  pieces of a trace come in order. */
typedef struct prof_thread_trace {
    prof_record header;
    uint64_t time_ns;
    const char *name;  /**< of the kernel */
    uint64_t dispatch; /**< its id */
    uint32_t kernel;
    uint32_t shader_engine;
    uint64_t offset;
    uint64_t total_bytes; /**< of all the pieces */
    const void *data;
    uint64_t bytes;
    const char *region;
    uint64_t correlation;
} prof_thread_trace;

/** A piece of a code object's ELF file. A session gets each file once, before the first thread
 *  trace of one of its kernels. The trace knows the file by the id `code_object`. */
typedef struct prof_code_image {
    prof_record header;
    uint64_t time_ns;
    uint32_t code_object;
    uint32_t reserved;
    uint64_t offset;
    uint64_t total_bytes;
    const void *data;
    uint64_t bytes;
} prof_code_image;

/* ---- Descriptions ---- */

/** A hardware queue of header.agent. */
typedef struct prof_queue_info {
    prof_record header;
    uint32_t id;
    uint32_t process;
    const char *name;
    uint64_t handle; /**< the runtime's own id */
} prof_queue_info;

/** A stream of header.agent. */
typedef struct prof_stream_info {
    prof_record header;
    uint32_t id;
    uint32_t process;
    const char *name;
    uint64_t handle;
} prof_stream_info;

typedef struct prof_code_object_info {
    prof_record header;
    uint32_t id;
    uint32_t process;
    const char *uri;
    const char *build_id; /**< in hexadecimal */
    uint64_t load_address;
    uint64_t load_bytes;
    uint64_t load_delta; /**< loaded address minus the address in the file */
    uint64_t load_ns;
    uint64_t unload_ns;
} prof_code_object_info;

typedef struct prof_kernel_info {
    prof_record header;
    uint32_t id;
    uint32_t code_object;
    const char *name; /**< demangled */
    const char *mangled_name;
    uint64_t address;
    uint32_t argument_bytes;
    uint32_t group_segment_bytes;
    uint32_t private_segment_bytes;
    uint32_t scalar_registers;
    uint32_t vector_registers;
    uint32_t accumulator_registers;
} prof_kernel_info;

/* ---- Calls. They return -ENOTSUP if prof was built without any GPU source. ---- */

/** The CPUs and GPUs that the GPU runtimes know, from 0; -ERANGE past the last. *agent is valid for
 *  ever, and its id is the one in records and in prof_buffer_opts.agents. No session is needed.
 *  The first call loads and starts the runtimes that are installed, which may take a second. */
PROF_API int prof_agent_at(uint32_t index, const prof_agent_info **agent);

enum prof_pc_method {
    PROF_PC_HOST_TRAP = 1, /**< a timer interrupts the waves */
    PROF_PC_STOCHASTIC = 2 /**< the hardware samples them, and says why they stall */
};

enum prof_pc_unit {
    PROF_PC_MICROSECONDS = 1,
    PROF_PC_CYCLES = 2,
    PROF_PC_INSTRUCTIONS = 3
};

enum prof_pc_flag {
    PROF_PC_POWER_OF_TWO = 1 /**< the interval must be one */
};

/** One way to sample an agent's program counters. */
typedef struct prof_pc_config {
    size_t size;
    uint32_t method; /**< enum prof_pc_method */
    uint32_t unit;   /**< of the interval: enum prof_pc_unit */
    uint64_t min_interval;
    uint64_t max_interval;
    uint64_t flags; /**< enum prof_pc_flag */
} prof_pc_config;

/** The configurations of the agent with that id, from 0. -ERANGE past the last, which for an agent
 *  that cannot be sampled is at once; -ENODEV if there is no such agent. */
PROF_API int prof_pc_config_at(uint32_t agent, uint32_t index, prof_pc_config *config);

enum prof_api_phase {
    PROF_API_ENTER = 1,
    PROF_API_EXIT = 2
};

/** One side of a call into a GPU runtime. Valid until the callback returns. */
typedef struct prof_api_event {
    size_t size;
    const char *name;
    const char *category; /**< the runtime: "hip", "hsa" or "cuda" */
    uint64_t id;          /**< as in its prof_api_call */
    uint32_t phase;       /**< enum prof_api_phase */
    uint32_t argument_count;
    /** HSA: a uint64_t for each argument. HIP: a uint64_t for each integer register and stack word
     *  of the call, and a count of 0. CUDA: CUPTI's NAME_params struct, and a count of 0. */
    const void *arguments;
    uint64_t result; /**< on exit */
    uint64_t *data;  /**< the callback's own word: 0 on enter, and kept until the exit */
} prof_api_event;

/** Runs on the calling thread, before and after the call. It may annotate, and may call the
 *  runtime; those calls are not reported. */
typedef void prof_api_callback(const prof_api_event *event, void *user);

/** The callback runs while any started session has `gpu` on. It gets an exit only for a call whose
 *  enter it got. -EEXIST if this pair was added already, and -ENOSPC past 16 of them. */
PROF_API int prof_api_callback_add(prof_api_callback *callback, void *user);

/** Returns once the callback runs on no other thread; it never starts again. It may remove
 *  itself. -ENOENT if this pair was not added. */
PROF_API int prof_api_callback_remove(prof_api_callback *callback, void *user);

#ifdef __cplusplus
}
#endif

#endif
