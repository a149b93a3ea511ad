/* What prof uses of AMD's trace decoder and of its disassembler, comgr. Both are opened at run
 * time, and declared here so that building needs neither. */
#ifndef PROF_ANALYSIS_THREAD_TRACE_LIBRARIES_H
#define PROF_ANALYSIS_THREAD_TRACE_LIBRARIES_H

#include <stddef.h>
#include <stdint.h>

#define PROF_DECODER_LIBRARY "librocprof-trace-decoder.so"

enum prof_decoder_status {
    PROF_DECODER_SUCCESS = 0,
    PROF_DECODER_OUT_OF_RESOURCES = 2,
    PROF_DECODER_INVALID_ARGUMENT = 3
};

enum prof_decoder_record {
    PROF_DECODER_WAVES = 3,
    PROF_DECODER_WARNINGS = 4 /* each is an int */
};

struct prof_decoder_pc {
    uint64_t address;     /* as the ELF file has it */
    uint64_t code_object; /* 0 if unknown */
};

/* Times are in cycles of the shader clock. */
struct prof_decoder_instruction {
    uint32_t category : 8;
    uint32_t stall : 24;
    int32_t duration;
    int64_t time;
    struct prof_decoder_pc pc;
};

struct prof_decoder_wave {
    uint8_t place[16];
    int64_t begin_time;
    int64_t end_time;
    uint64_t state_count;
    uint64_t instruction_count;
    const void *states;
    const struct prof_decoder_instruction *instructions;
};

/* Gives the trace and its size, and 0 at the next call. */
typedef uint64_t prof_decoder_source(uint8_t **data, uint64_t *size, void *user);
typedef int prof_decoder_sink(int record, void *items, uint64_t count, void *user);
/* `length` is the room for the text, and becomes its length. */
typedef int prof_decoder_disassembler(char *text, uint64_t *code_bytes, uint64_t *length,
                                      struct prof_decoder_pc pc, void *user);

struct prof_decoder {
    int (*parse_data)(prof_decoder_source *source, prof_decoder_sink *sink,
                      prof_decoder_disassembler *disassemble, void *user);
    const char *(*get_info_string)(int warning);
    const char *(*get_status_string)(int status);
};

enum {
    PROF_COMGR_EXECUTABLE = 8
};

struct prof_comgr_handle {
    uint64_t handle;
};

/* Each returns 0 for success. */
struct prof_comgr {
    int (*create_data)(int kind, struct prof_comgr_handle *data);
    int (*set_data)(struct prof_comgr_handle data, size_t size, const char *bytes);
    int (*get_data_isa_name)(struct prof_comgr_handle data, size_t *size, char *name);
    int (*release_data)(struct prof_comgr_handle data);
    int (*create_disassembly_info)(
        const char *isa_name, uint64_t (*read)(uint64_t from, char *to, uint64_t size, void *user),
        void (*print)(const char *text, void *user), void (*annotate)(uint64_t address, void *user),
        struct prof_comgr_handle *info);
    int (*disassemble_instruction)(struct prof_comgr_handle info, uint64_t address, void *user,
                                   uint64_t *size);
};

/** 0, or -ENOENT with a message. The library stays loaded. */
int prof_decoder_load(struct prof_decoder *decoder);
int prof_comgr_load(struct prof_comgr *comgr);

#endif
