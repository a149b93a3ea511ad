/* The argument of every test kernel. On hardware, ../programs/job_kernel.h does what it asks. The
 * simulated device runs no GPU code: it knows a job by its first word, and does the same itself. */
#ifndef TESTS_HSA_DEVICE_JOB_H
#define TESTS_HSA_DEVICE_JOB_H

#define JOB_MAGIC 0x626F6A2D666F7270ULL

/* The kernels are built without a C library, and so without stdint.h. */
struct job {
    unsigned long long magic;
    unsigned long long tag; /**< tells this run from the others in the journal */
    /** First the kernel waits while this word is not zero. May be NULL. */
    const volatile unsigned *gate;
    /** At its end it sets this word to JOB_STEP(). May be NULL. */
    unsigned *result;
    unsigned microseconds;       /**< in between it is busy for about this long */
    unsigned extra_instructions; /**< lengthens its simulated thread trace */
};

/** The result of several steps shows their order. */
#define JOB_STEP(result, tag) ((result)*31U + (unsigned)(tag))

#endif
