/* JSON that is safe inside a <script>, made in memory so that it can be measured and made again
 * smaller. `key` is NULL outside of objects. Running out of memory shows in prof_bytes.failed. */
#ifndef PROF_REPORT_HTML_DATA_H
#define PROF_REPORT_HTML_DATA_H

#include "base/bytes.h"

enum {
    PROF_DATA_NAME_BYTES = 512,
    PROF_DATA_SENTENCE_BYTES = 2048
};

/** `bracket` is one of { [ to open, and one of } ] to close. */
void prof_data_open(struct prof_bytes *data, const char *key, char bracket);
void prof_data_close(struct prof_bytes *data, char bracket);

void prof_data_null(struct prof_bytes *data, const char *key);
void prof_data_bool(struct prof_bytes *data, const char *key, bool value);
void prof_data_count(struct prof_bytes *data, const char *key, uint64_t value);

/** null if it is negative. */
void prof_data_rank(struct prof_bytes *data, const char *key, int64_t rank);

/** To 9 digits; null unless it is finite. */
void prof_data_real(struct prof_bytes *data, const char *key, double value);

/* What a terminal would get as \xHH is so here. Each cuts what is longer than its limit above, and
 * writes NULL as null. */
void prof_data_name(struct prof_bytes *data, const char *key, const char *name);
void prof_data_sentence(struct prof_bytes *data, const char *key, const char *sentence);

/** As a string in base 64. Empties `binary`. */
void prof_data_binary(struct prof_bytes *data, const char *key, struct prof_bytes *binary);

#endif
