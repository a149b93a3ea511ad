/* Records of GPU tracing beyond dispatches and copies. They are the same for every vendor. */
#ifndef PROF_GPU_H
#define PROF_GPU_H

#include <prof/record.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A call into a GPU runtime. */
typedef struct prof_api_call {
    prof_record header;
    uint64_t start_ns;
    uint64_t end_ns;
    const char *name;
    const char *category; /**< the runtime: "hsa" or "cuda" */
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
} prof_dispatch_counter;

#ifdef __cplusplus
}
#endif

#endif
