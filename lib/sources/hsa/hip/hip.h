/* HIP's calls, and the state of the source "hip", which a process has once they are wanted and HIP
 * is loaded. Hold none of prof's locks: these take the dynamic loader's.
 *
 * HIP's own interfaces for tools are not used. They take one tool for the process, give no result,
 * have a layout that changes with each release, and on ROCm 5.2 make HIP time every command. Calls
 * are redirected by their symbols instead, which relies on the public ABI alone.
 */
#ifndef PROF_SOURCES_HSA_HIP_HIP_H
#define PROF_SOURCES_HSA_HIP_HIP_H

/* Redirects the calls for good, if they are wanted now and HIP is loaded. Keeps errno. */
void prof_hip_attach(void);

/* Attaches at each later hsa_init, which is how a HIP that is opened after HSA's start shows. */
void prof_hip_hook(void);

/* After a session has joined the selection, and before it leaves. */
void prof_hip_start(void);
void prof_hip_stop(void);

/* A kernel was launched outside any HIP call. This one takes no lock. */
void prof_hip_note_untied_kernel(void);

#endif
