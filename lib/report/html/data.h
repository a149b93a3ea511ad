/* The values of the page's data that plain JSON does not have. The data is safe inside a <script>,
 * and is made in memory so that it can be measured and made again smaller. */
#ifndef PROF_REPORT_HTML_DATA_H
#define PROF_REPORT_HTML_DATA_H

#include "base/json.h"

enum {
    PROF_DATA_NAME_BYTES = 512,
    PROF_DATA_SENTENCE_BYTES = 2048
};

/** null if it is negative. */
void prof_data_rank(struct prof_json *data, const char *key, int64_t rank);

/** To 9 digits; null unless it is finite. */
void prof_data_real(struct prof_json *data, const char *key, double value);

/* What a terminal would get as \xHH is so here. Each cuts what is longer than its limit above, and
 * writes NULL as null. */
void prof_data_name(struct prof_json *data, const char *key, const char *name);
void prof_data_sentence(struct prof_json *data, const char *key, const char *sentence);

/** As a string in base 64. Empties `binary`. */
void prof_data_binary(struct prof_json *data, const char *key, struct prof_bytes *binary);

#endif
