#include "analysis/statistics/exact_sum.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum {
    LOWEST_EXPONENT = DBL_MIN_EXP - DBL_MANT_DIG,
    /* Every finite double, and 64 more bits for carries and the sign. */
    WORDS = (DBL_MAX_EXP - LOWEST_EXPONENT + 64) / 64 + 1
};

struct prof_exact_sum {
    uint64_t words[WORDS]; /* two's complement, in units of the smallest double, lowest first */
    double not_finite;     /* the sum of the infinities and NaNs */
};

static void negate(struct prof_exact_sum *sum)
{
    bool carry = true;
    for (size_t i = 0; i < WORDS; i++) {
        sum->words[i] = ~sum->words[i] + carry;
        carry = carry && !sum->words[i];
    }
}

static struct prof_exact_sum exact_of(double real)
{
    struct prof_exact_sum sum = {.not_finite = isfinite(real) ? 0 : real};
    if (!isfinite(real) || real == 0)
        return sum;
    int exponent = ilogb(real) - (DBL_MANT_DIG - 1);
    if (exponent < LOWEST_EXPONENT)
        exponent = LOWEST_EXPONENT;
    const uint64_t digits = (uint64_t)ldexp(fabs(real), -exponent);
    const unsigned place = (unsigned)(exponent - LOWEST_EXPONENT);
    sum.words[place / 64] = digits << place % 64;
    sum.words[place / 64 + 1] = place % 64 ? digits >> (64 - place % 64) : 0;
    if (real < 0)
        negate(&sum);
    return sum;
}

static void add(struct prof_exact_sum *sum, const struct prof_exact_sum *term)
{
    bool carry = false;
    for (size_t i = 0; i < WORDS; i++) {
        const uint64_t word = sum->words[i] + term->words[i] + carry;
        carry = carry ? word <= term->words[i] : word < term->words[i];
        sum->words[i] = word;
    }
    sum->not_finite += term->not_finite;
}

static double rounded(struct prof_exact_sum sum)
{
    if (!isfinite(sum.not_finite))
        return sum.not_finite;
    const bool is_negative = sum.words[WORDS - 1] >> 63;
    if (is_negative)
        negate(&sum);
    int top = WORDS - 1;
    while (top && !sum.words[top])
        top--;

    /* The leading 64 bits, the last of which stands for all below it, round as the whole would. */
    const int spare = top ? __builtin_clzll(sum.words[top]) : 0;
    uint64_t digits = sum.words[top] << spare;
    if (spare)
        digits |= sum.words[top - 1] >> (64 - spare);
    for (int i = 0; i < top; i++)
        digits |= sum.words[i] << (i == top - 1 ? spare : 0) != 0;
    const double size = ldexp((double)digits, 64 * top - spare + LOWEST_EXPONENT);
    return is_negative ? -size : size;
}

void prof_pack_exact_sum(struct prof_bytes *bytes, double sum, const struct prof_exact_sum *exact)
{
    prof_pack_real(bytes, sum);
    prof_bytes_put_section(bytes, exact, exact ? sizeof *exact : 0);
}

void prof_absorb_exact_sum(struct prof_unpacking *from, double *sum, struct prof_exact_sum **exact)
{
    const double real = prof_unpack_real(from);
    const struct prof_input packed = prof_input_section(&from->input);
    const double plain = *sum + real;
    if (!*exact && !packed.left && plain - *sum == real && plain - real == *sum) {
        *sum = plain;
        return;
    }

    if (!*exact) {
        *exact = malloc(sizeof **exact);
        if (!prof_unpack_check(from, *exact))
            return;
        **exact = exact_of(*sum);
    }
    struct prof_exact_sum term = exact_of(real);
    if (packed.left == sizeof term)
        memcpy(&term, packed.at, sizeof term);
    add(*exact, &term);
    *sum = rounded(**exact);
}
