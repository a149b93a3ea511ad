/* Removes a temporary folder, in the command also when a signal ends the process. */
#ifndef PROF_EXPORT_CLEANUP_H
#define PROF_EXPORT_CLEANUP_H

#include <signal.h>

/** For the command alone, which has one folder at a time. A library leaves signals to its host. */
void prof_cleanup_on_signals(void);

/** Holds back the signals that would remove the folder, and gives the mask to restore. */
sigset_t prof_cleanup_hold(void);
void prof_cleanup_release(const sigset_t *mask);

/** `folder` must last until prof_cleanup_now(). */
void prof_cleanup_watch(const char *folder);
void prof_cleanup_now(const char *folder);

#endif
