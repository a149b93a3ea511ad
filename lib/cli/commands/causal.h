/* The forms in which `prof causal` writes the rows of one progress point. */
#ifndef PROF_CLI_COMMANDS_CAUSAL_H
#define PROF_CLI_COMMANDS_CAUSAL_H

#include "analysis/causal/causal.h"
#include "base/json.h"

/** 0 or -ENOMEM. */
int prof_causal_put_text(const struct prof_causal_row *rows, uint32_t count);

void prof_causal_put_json(struct prof_json *json, const struct prof_causal_row *rows,
                          uint32_t count);

#endif
