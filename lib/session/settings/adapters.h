/* The settings of prof's own adapters. A session may be created, and `prof run` reads its options,
 * before an adapter is loaded and has declared any, so their names are kept here. */
#ifndef PROF_SESSION_SETTINGS_ADAPTERS_H
#define PROF_SESSION_SETTINGS_ADAPTERS_H

#include "session/settings/setting.h"

struct prof_adapter {
    /* Ends with an unnamed one. The first asks for the adapter, and has the name of its source. */
    const struct prof_setting *settings;
    /* For a session that has asked for it, if it never registers. */
    const char *absence;
    const char *remedy;
};

/* Ends with one that has no settings. */
extern const struct prof_adapter prof_adapters[];

/* That of the last for any other name. */
size_t prof_adapter_index(const char *name);

#endif
