/* The session that `prof run` has inside a process, for the sources that must live there. It has no
 * store: the recorder takes its records. With GPU options alone it starts when a GPU runtime does,
 * and otherwise with the process, and again in the child of each fork. */
#ifndef PROF_SESSION_INSIDE_H
#define PROF_SESSION_INSIDE_H

#include <stdbool.h>

/* When the process starts, and when a GPU runtime does. Each starts the session if it is due. */
void prof_inside_on_load(void);
void prof_inside_on_gpu_start(bool is_in_cuda_start);

/* When the process has connected to the recorder, before it records anything. */
void prof_inside_on_connect(void);

/* Whether the session that the calling thread is creating is this one, and from where. */
enum prof_inside_creation {
    PROF_INSIDE_NOT_CREATING,
    PROF_INSIDE_CREATING,
    PROF_INSIDE_CREATING_IN_CUDA_START
};
enum prof_inside_creation prof_inside_creation(void);

/* Whether that variable has a GPU runtime load prof's library, and so tell of its start. */
bool prof_inside_is_offered(const char *variable);

/* Before the process's image goes without exit(): has the sources give their last records. If that
 * returns true and the process goes on after all, call the second. Both keep errno, and are safe
 * in a signal handler and in the child of a vfork. */
bool prof_inside_suspend(void);
void prof_inside_resume(void);

/* In the child of a fork. */
void prof_inside_forget(void);

#endif
