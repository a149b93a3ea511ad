/* Takes the place of AMD's decoder. Its traces are text: the word "trace", and then any of these.
 *
 *   wave ID ADDRESS COUNT   A wave runs that many instructions in a row. The n-th, from 1, comes
 *                           after 2 idle cycles, and takes 10 n cycles, of which it stalls for n.
 *   crash, hang             The decoder does that.
 */
#include "analysis/thread_trace/libraries.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

enum {
    INVALID_SHADER_DATA = 4,
    STITCH_INCOMPLETE = 2,
    MOST_INSTRUCTIONS = 64
};

int rocprof_trace_decoder_parse_data(prof_decoder_source *source, prof_decoder_sink *sink,
                                     prof_decoder_disassembler *disassemble, void *user);
const char *rocprof_trace_decoder_get_info_string(int warning);
const char *rocprof_trace_decoder_get_status_string(int status);

/* 0 if the instruction is unknown. Like the real one, it asks again if its room is too small. */
static uint64_t size_at(struct prof_decoder_pc pc, prof_decoder_disassembler *disassemble,
                        void *user)
{
    char text[256];
    uint64_t size = 0;
    uint64_t length = 4;
    if (disassemble(text, &size, &length, pc, user) != PROF_DECODER_OUT_OF_RESOURCES ||
        length > sizeof text || disassemble(text, &size, &length, pc, user))
        return 0;
    return size;
}

static uint64_t next_number(char **words)
{
    const char *word = strtok_r(NULL, " ", words);
    return word ? strtoull(word, NULL, 0) : 0;
}

static void run_wave(char **words, prof_decoder_sink *sink, prof_decoder_disassembler *disassemble,
                     void *user)
{
    struct prof_decoder_instruction instructions[MOST_INSTRUCTIONS];
    struct prof_decoder_wave wave = {.begin_time = 1000, .instructions = instructions};
    struct prof_decoder_pc pc = {.code_object = next_number(words)};
    pc.address = next_number(words);
    wave.instruction_count = next_number(words) % MOST_INSTRUCTIONS;
    wave.end_time = wave.begin_time;
    for (uint32_t n = 1; n <= wave.instruction_count; n++) {
        const uint64_t size = size_at(pc, disassemble, user);
        if (!size) {
            pc = (struct prof_decoder_pc){0};
            sink(PROF_DECODER_WARNINGS, &(int){STITCH_INCOMPLETE}, 1, user);
        }
        instructions[n - 1] = (struct prof_decoder_instruction){
            .stall = n, .duration = (int32_t)(10 * n), .time = wave.end_time + 2, .pc = pc};
        wave.end_time += 2 + 10 * n;
        pc.address += size;
    }
    sink(PROF_DECODER_WAVES, &wave, 1, user);
}

/* A limit on its CPU time is brought forward, so that the test need not sit it out. */
static void hang(void)
{
    struct itimerval limit;
    if (!getitimer(ITIMER_PROF, &limit) && limit.it_value.tv_sec)
        setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = 1}, NULL);
    for (;;)
        continue;
}

int rocprof_trace_decoder_parse_data(prof_decoder_source *source, prof_decoder_sink *sink,
                                     prof_decoder_disassembler *disassemble, void *user)
{
    uint8_t *data = NULL;
    for (uint64_t size = 0; source(&data, &size, user);) {
        char *text = strndup((const char *)data, size);
        char *words = NULL;
        const char *word = text ? strtok_r(text, " ", &words) : NULL;
        if (!word || strcmp(word, "trace") != 0) {
            free(text);
            return INVALID_SHADER_DATA;
        }
        /* As in the real one, the first record's pointer is a number. */
        sink(0, (void *)9, 0, user);
        while ((word = strtok_r(NULL, " ", &words))) {
            if (strcmp(word, "wave") == 0)
                run_wave(&words, sink, disassemble, user);
            if (strcmp(word, "hang") == 0)
                hang();
            if (strcmp(word, "crash") == 0) {
                fputs("last words\n", stderr);
                abort();
            }
        }
        free(text);
    }
    return PROF_DECODER_SUCCESS;
}

const char *rocprof_trace_decoder_get_info_string(int warning)
{
    return warning == STITCH_INCOMPLETE ? "lost its way" : NULL;
}

const char *rocprof_trace_decoder_get_status_string(int status)
{
    return status == INVALID_SHADER_DATA ? "not a trace" : NULL;
}
