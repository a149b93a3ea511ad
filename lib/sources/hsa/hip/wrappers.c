#include "sources/hsa/hip/wrappers.h"

#include "sources/hsa/hip/streams.h"
#include "sources/hsa/runtime/api_calls.h"

/* As for HSA's wrappers, one type serves for all functions. HIP passes structs and floats too,
 * but those are only more words, and registers of another kind. Its longest lists take 14 words
 * and two floats. */
#define WORD_COUNT 22
#define WORDS(X)                                                                                   \
    X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7), X(8), X(9), X(10), X(11), X(12), X(13), X(14), \
        X(15), X(16), X(17), X(18), X(19), X(20), X(21)
#define FLOATS(X) X(0), X(1), X(2), X(3), X(4), X(5), X(6)

#define WORD_PARAMETER(n) uint64_t word##n
#define FLOAT_PARAMETER(n) double float##n
#define WORD_NAME(n) word##n
#define FLOAT_NAME(n) float##n
#define WORD_ELEMENT(n) arguments->words[n]
#define FLOAT_ELEMENT(n) arguments->floats[n]

typedef uint64_t general_function(WORDS(WORD_PARAMETER), FLOATS(FLOAT_PARAMETER));

struct arguments {
    uint64_t words[WORD_COUNT];
    double floats[7];
};

struct prof_hip_function prof_hip_functions[PROF_HIP_MAX_FUNCTIONS];

/* Each wrapper goes on to prof_hip_enter(), with its index in the eighth floating-point register.
 * Written in C, each would have its own code to copy the arguments. */
#define WRAPPER_BYTES 16
#ifdef __x86_64__
#define WRAPPER "endbr64; mov $.Lprof_hip_index, %r11d; jmp 1f"
#define SHARED_END "1: movq %r11, %xmm7; jmp prof_hip_enter"
#else
#define WRAPPER "hint 34; mov x16, .Lprof_hip_index; b 1f"
#define SHARED_END "1: fmov d7, x16; b prof_hip_enter"
#endif
#define QUOTE(text) #text
#define NUMBER(macro) QUOTE(macro)

/* clang-format off */
__asm__(".pushsection .text\n"
        ".globl prof_hip_wrappers\n"
        ".hidden prof_hip_wrappers\n"
        ".type prof_hip_wrappers, %function\n"
        ".balign " NUMBER(WRAPPER_BYTES) "\n"
        "prof_hip_wrappers:\n"
        ".cfi_startproc\n"
        ".set .Lprof_hip_index, 0\n"
        ".rept " NUMBER(PROF_HIP_MAX_FUNCTIONS) "\n"
        WRAPPER "\n"
        ".balign " NUMBER(WRAPPER_BYTES) "\n"
        ".set .Lprof_hip_index, .Lprof_hip_index + 1\n"
        ".endr\n"
        SHARED_END "\n"
        ".cfi_endproc\n"
        ".size prof_hip_wrappers, . - prof_hip_wrappers\n"
        ".popsection");
/* clang-format on */

__attribute__((visibility("hidden"))) void prof_hip_wrappers(void);

uintptr_t prof_hip_wrapper_of(size_t index)
{
    return (uintptr_t)prof_hip_wrappers + index * WRAPPER_BYTES;
}

static uint64_t pass_on(const struct prof_hip_function *function, const struct arguments *arguments)
{
    return ((general_function *)function->address)(WORDS(WORD_ELEMENT), FLOATS(FLOAT_ELEMENT));
}

static uint64_t report_call(const struct prof_hip_function *function,
                            const struct arguments *arguments)
{
    struct prof_hsa_call call;
    const uint64_t id = prof_gpu_new_ids(1);
    call.callbacks.event = (prof_api_event){
        .name = function->name, .category = "hip", .id = id, .arguments = arguments->words};
    prof_hsa_call_begin(&call);
    prof_hsa_outer_call =
        (struct prof_hsa_outer_call){id, prof_hip_stream_key(function, arguments->words)};
    const uint64_t result = pass_on(function, arguments);
    prof_hsa_outer_call = (struct prof_hsa_outer_call){0};
    prof_hsa_call_end(&call, (uint32_t)result);
    return result;
}

/* HIP calls some of its own functions. Only the program's call is reported. */
__attribute__((used, visibility("hidden"))) uint64_t
prof_hip_enter(WORDS(WORD_PARAMETER), FLOATS(FLOAT_PARAMETER), double index_bits)
{
    uint64_t index;
    memcpy(&index, &index_bits, sizeof index);
    const struct prof_hip_function *function = &prof_hip_functions[index];
    const struct arguments arguments = {{WORDS(WORD_NAME)}, {FLOATS(FLOAT_NAME)}};
    uint64_t result = prof_hsa_outer_call.id || !prof_hsa_reports_calls()
                          ? pass_on(function, &arguments)
                          : report_call(function, &arguments);
    /* A tail call would write the spare words back, into what is really the caller's frame. */
    __asm__ volatile("" : "+r"(result));
    return result;
}
