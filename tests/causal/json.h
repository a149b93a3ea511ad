/* Asking `prof causal` about a store. */
#ifndef TESTS_CAUSAL_JSON_H
#define TESTS_CAUSAL_JSON_H

/** What a jq filter makes of its JSON: compact, with bare strings, and with no newline added. */
const char *ask(const char *store, const char *filter);

/** Its text. It must succeed. */
const char *causal_text(const char *store);

#endif
