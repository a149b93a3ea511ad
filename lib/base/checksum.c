#include "base/checksum.h"

#include "base/file.h"
#include "base/map.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define REFLECTED_POLYNOMIAL 0x82f63b78U

/* tables[k][b]: the effect of byte b followed by k more bytes. */
static uint32_t tables[8][256];
static pthread_once_t tables_once = PTHREAD_ONCE_INIT;

static void fill_tables(void)
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int k = 0; k < 8; k++) {
            for (int bit = 0; bit < 8; bit++)
                crc = crc >> 1 ^ (crc & 1 ? REFLECTED_POLYNOMIAL : 0);
            tables[k][byte] = crc;
        }
    }
}

uint32_t prof_checksum_portable(const void *data, size_t size)
{
    pthread_once(&tables_once, fill_tables);
    const uint8_t *at = data;
    uint32_t crc = UINT32_MAX;
    for (; size >= 8; size -= 8, at += 8) {
        uint64_t word;
        memcpy(&word, at, sizeof word);
        word ^= crc;
        crc = 0;
        for (int k = 0; k < 8; k++)
            crc ^= tables[7 - k][word >> 8 * k & 0xff];
    }
    for (; size; size--)
        crc = crc >> 8 ^ tables[0][(crc ^ *at++) & 0xff];
    return ~crc;
}

#if defined(__x86_64__)
__attribute__((target("sse4.2"))) static uint32_t checksum_sse42(const uint8_t *at, size_t size)
{
    uint64_t crc = UINT32_MAX;
    for (; size >= 8; size -= 8, at += 8) {
        uint64_t word;
        memcpy(&word, at, sizeof word);
        crc = __builtin_ia32_crc32di(crc, word);
    }
    for (; size; size--)
        crc = __builtin_ia32_crc32qi((uint32_t)crc, *at++);
    return ~(uint32_t)crc;
}
#endif

uint32_t prof_checksum(const void *data, size_t size)
{
#if defined(__x86_64__)
    if (__builtin_cpu_supports("sse4.2"))
        return checksum_sse42(data, size);
#endif
    return prof_checksum_portable(data, size);
}

uint64_t prof_file_fingerprint(int descriptor)
{
    enum {
        BLOCK_SIZE = 64 * 1024
    };
    uint8_t *block = malloc(BLOCK_SIZE);
    if (!block)
        return 0;
    uint64_t hash = 0;
    ssize_t size;
    for (uint64_t offset = 0; (size = prof_read_at(descriptor, block, BLOCK_SIZE, offset)) > 0;
         offset += (uint64_t)size)
        hash = prof_mix(hash ^ prof_pair((uint32_t)size, prof_checksum(block, (size_t)size)));
    free(block);
    return size < 0 ? 0 : hash | 1;
}
