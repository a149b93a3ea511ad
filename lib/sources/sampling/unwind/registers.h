/* The registers that unwinding needs, as DWARF, perf and signal handlers number them. */
#ifndef PROF_SOURCES_SAMPLING_UNWIND_REGISTERS_H
#define PROF_SOURCES_SAMPLING_UNWIND_REGISTERS_H

#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

/* A sample holds the registers of PROF_PERF_REGISTERS by rising bit. Everything else counts them as
 * DWARF does, with the instruction pointer last. */
#if defined(__x86_64__)

enum {
    PROF_REGISTER_FP = 6,
    PROF_REGISTER_SP = 7,
    PROF_REGISTER_IP = 16,
    PROF_REGISTER_COUNT
};

#define PROF_PERF_REGISTERS UINT64_C(0xff01ff)

static inline size_t prof_register_at(size_t place_in_sample)
{
    static const uint8_t numbers[] = {0, 3, 2, 1, 4, 5, 6, 7, 16, 8, 9, 10, 11, 12, 13, 14, 15};
    return numbers[place_in_sample];
}

static inline uint64_t prof_context_register(const ucontext_t *context, size_t number)
{
    static const uint8_t places[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                     REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                     REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    return (uint64_t)context->uc_mcontext.gregs[places[number]];
}

static inline uint64_t prof_plain_return_address(uint64_t address)
{
    return address;
}

#elif defined(__aarch64__)

enum {
    PROF_REGISTER_FP = 29,
    PROF_REGISTER_SP = 31,
    PROF_REGISTER_IP = 32,
    PROF_REGISTER_COUNT
};

#define PROF_PERF_REGISTERS UINT64_C(0x1ffffffff)

static inline size_t prof_register_at(size_t place_in_sample)
{
    return place_in_sample;
}

static inline uint64_t prof_context_register(const ucontext_t *context, size_t number)
{
    if (number < PROF_REGISTER_SP)
        return context->uc_mcontext.regs[number];
    return number == PROF_REGISTER_SP ? context->uc_mcontext.sp : context->uc_mcontext.pc;
}

/* Pointer authentication signs the bits above the address. */
static inline uint64_t prof_plain_return_address(uint64_t address)
{
    return address & ((UINT64_C(1) << 48) - 1);
}

#else
#error "CPU sampling does not know this processor's registers"
#endif

#endif
