/* What happens on the program's threads as they call the runtime and the driver. */
#ifndef PROF_SOURCES_CUDA_CALLS_CALLS_H
#define PROF_SOURCES_CUDA_CALLS_CALLS_H

#include "sources/cuda/calls/mailbox.h"
#include "sources/cuda/libraries.h"

/* API calls on their way to the collector. Encoding them there keeps that cost off the launch.
 * Their strings must last for ever. */
extern struct prof_cuda_mailbox prof_cuda_call_log;

/* Turns on the callbacks that the sessions and tools now need, and the others off. */
CUptiResult prof_cuda_calls_watch(CUpti_SubscriberHandle subscriber);

/* Ignores calls from now on. Returns how many launches that expected a kernel failed. */
uint64_t prof_cuda_calls_ignore(void);

/* Whether counters or PC sampling may be on. Without them, a launch is spared asking. */
void prof_cuda_calls_measure(bool may_measure);

/* CUPTI's callback for both domains. It keeps errno. */
void prof_cuda_on_call(CUpti_CallbackDomain domain, CUpti_CallbackId function,
                       const CUpti_CallbackData *data);

/* Hides the calls that CUPTI makes for us on this thread. Returns the earlier setting. */
bool prof_cuda_calls_mute(bool is_muted);

void prof_cuda_calls_forget(void);

#endif
