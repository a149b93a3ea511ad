/* Lets Criterion 2.4 start under ThreadSanitizer on x86-64.
 *
 * Its sandbox maps an arena at 0x200000000000 + (rand_r() & 0x3fffff) * 16 MiB. ThreadSanitizer
 * allows a program only a small part of that range, so nearly every run would abort. This rand_r()
 * gives Criterion, and no other caller, numbers that land in that part. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#if defined(__x86_64__)

#define ARENA_BASE UINT64_C(0x200000000000)
#define ARENA_STEP (UINT64_C(1) << 24)
/* From the start of the range that is kept for executables, to below where the kernel puts one. */
#define ALLOWED_START UINT64_C(0x550000000000)
#define ALLOWED_BYTES UINT64_C(0x004000000000)

static bool is_in_criterion(const void *address)
{
    Dl_info info;
    return dladdr(address, &info) && info.dli_fname && strstr(info.dli_fname, "libcriterion");
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's name is reserved */
int rand_r(unsigned *seed)
{
    int (*real_rand_r)(unsigned *) = (int (*)(unsigned *))dlsym(RTLD_NEXT, "rand_r");
    int number = real_rand_r(seed);
    if (!is_in_criterion(__builtin_return_address(0)))
        return number;
    uint64_t address = ALLOWED_START + (uint64_t)number * ARENA_STEP % ALLOWED_BYTES;
    return (int)((address - ARENA_BASE) / ARENA_STEP);
}

#endif
