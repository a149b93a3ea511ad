/* Which of the driver's functions we watch, and why. The runtime's calls all end up in these. */
#ifndef PROF_SOURCES_CUDA_CALLS_ROLES_H
#define PROF_SOURCES_CUDA_CALLS_ROLES_H

enum prof_cuda_role {
    PROF_CUDA_UNWATCHED,
    PROF_CUDA_LAUNCHES_KERNEL,
    PROF_CUDA_LAUNCHES_GRAPH,
    PROF_CUDA_COPIES,     /* its first two arguments are the destination and the source */
    PROF_CUDA_FILLS,      /* its first argument is the destination */
    PROF_CUDA_MAKES_WORK, /* allocations, and the other kinds of copy */
    PROF_CUDA_BEGINS_CAPTURE,
    PROF_CUDA_ENDS_CAPTURE,
    PROF_CUDA_SYNCHRONIZES
};

/* By name, so that the variants which a newer driver adds are watched too. */
enum prof_cuda_role prof_cuda_role_of(const char *function);

#endif
