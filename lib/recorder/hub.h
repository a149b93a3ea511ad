/* The recorder's side of capture/protocol.h: a thread that waits for the doorbell. */
#ifndef PROF_RECORDER_HUB_H
#define PROF_RECORDER_HUB_H

#include "recorder/tracer.h"

/* On the main thread, whose life then tells clients that the recorder lives. Fails with a message.
 */
int prof_hub_serve(const struct prof_settings *settings);

/* Under the tracer's lock. */

/* Moves what a client's log holds into its inbox. */
void prof_hub_empty_log(struct prof_tracee *tracee);

/* An error takes the calling thread's last message along. */
void prof_hub_answer(struct prof_mailbox *mailbox, int error);

#endif
