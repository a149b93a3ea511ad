/* Threads and CPU samples: their records, and the calls that keep threads from being sampled.
 *
 * The settings `threads` and `cpu-sample = HZ` turn them on.
 */
#ifndef PROF_SAMPLING_H
#define PROF_SAMPLING_H

#include <prof/record.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A frame is a place in the code, wherever that was loaded: the id of a module, and the address
 * that the module's ELF file gives the place. With module 0, it is an address in the process. */
#define PROF_FRAME_ADDRESS_BITS 48
#define PROF_FRAME_ADDRESS(frame) ((frame) & ((UINT64_C(1) << PROF_FRAME_ADDRESS_BITS) - 1))
#define PROF_FRAME_MODULE(frame) ((uint32_t)((frame) >> PROF_FRAME_ADDRESS_BITS))
#define PROF_MAKE_FRAME(module, address) \
    ((uint64_t)(module) << PROF_FRAME_ADDRESS_BITS | PROF_FRAME_ADDRESS(address))

/** Where header.thread was running. */
typedef struct prof_cpu_sample {
    prof_record header;
    uint64_t time_ns;
    const char *name;   /**< the file name of the innermost frame's module */
    uint64_t period_ns; /**< the CPU time that it stands for */
    uint32_t in_kernel; /**< 1 if it is known to have been in a system call or fault */
    uint32_t truncated; /**< 1 if the outermost callers are missing */
    const char *region; /**< the innermost region of the thread */
    uint64_t correlation;
    /** Innermost first, and at least one. A caller's frame lies within its call instruction. */
    const uint64_t *frames;
    uint64_t frame_count;
} prof_cpu_sample;

/** A call of pthread_create() by header.thread. */
typedef struct prof_thread_create_record {
    prof_record header;
    uint64_t start_ns;
    uint64_t end_ns;
    const char *name;
    uint32_t child;     /**< the id of the new thread; 0 if the call failed */
    uint32_t result;    /**< what the call returned */
    const char *region; /**< the innermost region of the creator */
    uint64_t correlation;
} prof_thread_create_record;

/** A program or shared library that frames lie in. It keeps its id if it is loaded again. */
typedef struct prof_module_info {
    prof_record header;
    uint32_t id;
    uint32_t process;
    const char *path;
    const char *build_id; /**< in hexadecimal; NULL if it has none */
    uint64_t fingerprint; /**< a hash of the file, if it has no build id; 0 if unknown */
} prof_module_info;

/* These work before, during and between sessions. They return -ENOTSUP if the recorder was built
 * without sampling. Threads that are not sampled still record their annotations. */

/** The calling thread is never sampled again. */
PROF_API int prof_sampling_exclude_thread(void);

/** Threads that the caller creates between these two calls are never sampled, nor are those that
 *  they create. Scopes nest; an end without a begin returns -EINVAL. Where pthread_create() is
 *  neither wrapped nor preloaded, any thread that appears during the scope is taken for one. */
PROF_API int prof_sampling_exclude_children_begin(void);
PROF_API int prof_sampling_exclude_children_end(void);

#ifdef __cplusplus
}
#endif

#endif
