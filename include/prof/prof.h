/* prof: an embeddable profiler for HPC codes. This header brings in the whole API.
 *
 *   common.h       conventions, version, errors, the logger, the clock
 *   annotate.h     regions, marks, counters, ranges
 *   session.h      sessions, buffers, callback threads
 *   record.h       the records that callbacks, the writer and the reader share
 *   tool.h         tools, linked in or loaded as plug-ins
 *   source.h       sources of your own: devices, their events, settings and state
 *   writer.h       writing a store with your own timestamps
 *   reader.h       reading a store
 *   message.h      communication between ranks
 *   gpu.h          GPU records, agents, API callbacks
 *   sampling.h     CPU samples and thread following
 *   counters.h     counter providers
 *   causal.h       progress points and experiments
 *
 * Apart from it are analysis.h and mpi.h, which have libraries of their own, and prof.hpp for C++.
 */
#ifndef PROF_PROF_H
#define PROF_PROF_H

#include <prof/annotate.h>
#include <prof/causal.h>
#include <prof/common.h>
#include <prof/counters.h>
#include <prof/gpu.h>
#include <prof/message.h>
#include <prof/reader.h>
#include <prof/record.h>
#include <prof/sampling.h>
#include <prof/session.h>
#include <prof/source.h>
#include <prof/tool.h>
#include <prof/writer.h>

#endif
