/* The records of OTF2 that tie two locations together: messages, copies and thread creation.
 */
#ifndef PROF_EXPORT_OTF2_EXCHANGES_H
#define PROF_EXPORT_OTF2_EXCHANGES_H

#include "export/otf2/communicators.h"

enum prof_otf2_exchange_type {
    PROF_OTF2_NO_EXCHANGE,
    PROF_OTF2_SEND,
    PROF_OTF2_RECEIVE,
    PROF_OTF2_SEND_POSTED,
    PROF_OTF2_SEND_COMPLETED,
    PROF_OTF2_RECEIVE_POSTED,
    PROF_OTF2_RECEIVE_COMPLETED,
    PROF_OTF2_CANCELLED,
    PROF_OTF2_COLLECTIVE,
    PROF_OTF2_COLLECTIVE_POSTED,
    PROF_OTF2_COLLECTIVE_COMPLETED,
    PROF_OTF2_PUT,
    PROF_OTF2_GET,
    PROF_OTF2_PUT_POSTED,
    PROF_OTF2_GET_POSTED,
    PROF_OTF2_ACCESS_COMPLETED,
    PROF_OTF2_THREAD_CREATED,
    PROF_OTF2_THREAD_BEGAN,
    PROF_OTF2_THREAD_ENDED
};

/** It has a record at the start of its call, at the end, or at both. */
struct prof_otf2_exchange {
    enum prof_otf2_exchange_type type;
    uint32_t tag;                  /**< of a collective: its OTF2_CollectiveOp */
    struct prof_otf2_address peer; /**< of a put or get: with a window for a communicator */
    uint64_t sent_bytes;
    uint64_t received_bytes;
    uint64_t id; /**< what the matching record has too */
};

/** For a message of the process of rank `own`. `info` may be NULL. */
struct prof_otf2_exchange prof_otf2_exchange_of(struct prof_otf2_communicators *communicators,
                                                const prof_communicator_info *info, uint32_t own,
                                                const prof_message_record *message);

/* Each writes nothing if the exchange has no record there. */
OTF2_ErrorCode prof_otf2_start_exchange(OTF2_EvtWriter *writer, uint64_t ns,
                                        const struct prof_otf2_exchange *exchange);
OTF2_ErrorCode prof_otf2_end_exchange(OTF2_EvtWriter *writer, uint64_t ns,
                                      const struct prof_otf2_exchange *exchange);

#endif
