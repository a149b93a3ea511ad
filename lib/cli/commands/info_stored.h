/* The part of `prof info` that shows what a store gives away about its user. */
#ifndef PROF_CLI_COMMANDS_INFO_STORED_H
#define PROF_CLI_COMMANDS_INFO_STORED_H

#include "analysis/run/stored_texts.h"
#include "base/json.h"

void prof_stored_texts_put_text(const struct prof_stored_texts *texts);

/** The object `stored`. */
void prof_stored_texts_put_json(const struct prof_stored_texts *texts, struct prof_json *json);

#endif
