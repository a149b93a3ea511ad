/* Shortening the demangled names of functions and kernels, so that what tells them apart stays. */
#ifndef PROF_SYMBOLS_ABRIDGING_H
#define PROF_SYMBOLS_ABRIDGING_H

#include <stddef.h>

struct prof_abridged {
    char text[4096];
};

/** `name`, unless it has more than `room` bytes and reads as a signature. Then it loses, in
 *  `buffer` and only as far as need be: its return type and parameters, outer namespaces, and the
 *  template arguments that say least. Its class and its lambdas go last. It may still be too long.
 */
const char *prof_abridge(const char *name, size_t room, struct prof_abridged *buffer);

#endif
