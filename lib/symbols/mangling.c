#include "symbols/mangling.h"

#include "symbols/core/demangle.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if PROF_HAVE_LIBIBERTY
/* Else the header declares a basename() that conflicts with the C library's. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#endif

/* Only known suffixes are cut, since dots are part of names in Go, OCaml and Rust. In these
 * patterns, # stands for a number and * for the rest of a word. */
static const char *const clone_suffixes[] = {
    ".cold",    ".cold.#",     ".part.#",       ".isra.#",      ".constprop.#", ".specialized.#",
    ".clone.#", ".localalias", ".localalias.#", ".simdclone.#", ".default",     ".default.#",
    ".avx*",    ".avx*.#",     ".sse#*",        ".sse#*.#",     ".sse#.#.#",    ".ssse3",
    ".ssse3.#", ".arch_*",     ".arch_*.#",     ".fma",         ".fma.#",       NULL};
static const char *const unique_suffixes[] = {".lto_priv.#", ".llvm.#", ".__uniq.#", ".#", NULL};
static const char *const outlined_marks[] = {"._omp_fn.", ".omp_outlined", ".omp_task_entry.",
                                             "..omp_par", NULL};

static bool matches(const char *text, const char *end, const char *pattern)
{
    for (; *pattern; pattern++) {
        const char *start = text;
        while (text < end &&
               (*pattern == '#' ? isdigit((unsigned char)*text) : *pattern == '*' && *text != '.'))
            text++;
        if (*pattern == '#' ? text == start
                            : *pattern != '*' && (text == end || *text++ != *pattern))
            return false;
    }
    return text == end;
}

static bool matches_any(const char *text, const char *end, const char *const *patterns)
{
    while (*patterns && !matches(text, end, *patterns))
        patterns++;
    return *patterns != NULL;
}

/* The length that is left after cutting off suffixes, each time the longest: ".llvm.7", not ".7".
 */
static size_t cut_suffixes(const char *symbol, size_t length, bool also_unique)
{
    for (size_t at = 1; at < length; at++) {
        if (symbol[at] == '.' &&
            (matches_any(symbol + at, symbol + length, clone_suffixes) ||
             (also_unique && matches_any(symbol + at, symbol + length, unique_suffixes)))) {
            length = at;
            at = 0;
        }
    }
    return length;
}

struct prof_symbol_parts prof_symbol_split(const char *symbol)
{
    const size_t length = *symbol ? 1 + strcspn(symbol + 1, "@") : 0;
    struct prof_symbol_parts parts = {.stem = length, .name = length};
    if (!memchr(symbol, '.', length))
        return parts;
    parts.stem = cut_suffixes(symbol, length, false);
    parts.is_clone = parts.stem < length;
    parts.name = parts.stem;
    for (const char *const *mark = outlined_marks; *mark; mark++) {
        const char *found = memmem(symbol, parts.name, *mark, strlen(*mark));
        if (found) {
            parts.name = (size_t)(found - symbol);
            parts.is_outlined = true;
        }
    }
    parts.name = cut_suffixes(symbol, parts.name, true);
    return parts;
}

bool prof_symbol_is_rust(const char *symbol, size_t length)
{
    /* The older scheme is that of C++, with a last part of "h" and 16 digits. */
    const size_t hash = sizeof "17h0123456789abcdefE" - 1;
    return strncmp(symbol, "_R", 2) == 0 || (strncmp(symbol, "_ZN", 3) == 0 && length > hash &&
                                             strncmp(symbol + length - hash, "17h", 3) == 0);
}

static char *in_module(const char *module, const char *module_end, const char *name, size_t length)
{
    char *text;
    int size = asprintf(&text, "%.*s::%.*s", (int)(module_end - module), module, (int)length, name);
    return size < 0 ? NULL : text;
}

/* Flang writes lower-case names, each after a capital for module, submodule, host or procedure. */
static char *demangle_flang(const char *symbol)
{
    char *text = malloc(2 * strlen(symbol));
    if (!text)
        return NULL;
    char *end = text;
    for (const char *at = symbol + strlen("_Q"); *at; at++) {
        if (!isupper((unsigned char)*at))
            *end++ = *at;
        else if (end > text)
            end = stpcpy(end, "::");
    }
    *end = '\0';
    return text;
}

static char *demangle(const char *symbol, size_t length)
{
#if PROF_HAVE_LIBIBERTY
    char *rust = prof_symbol_is_rust(symbol, length) ? rust_demangle(symbol, 0) : NULL;
    if (rust)
        return rust;
#endif
    if (strncmp(symbol, "_Z", 2) == 0)
        return prof_demangle(symbol);
    const char *gnu = strstr(symbol, "_MOD_");
    if (gnu && gnu > symbol + 2 && strncmp(symbol, "__", 2) == 0)
        return in_module(symbol + 2, gnu, gnu + strlen("_MOD_"), strlen(gnu) - strlen("_MOD_"));
    const char *intel = strstr(symbol, "_mp_");
    if (intel && islower((unsigned char)*symbol) && strlen(intel) > strlen("_mp__") &&
        symbol[length - 1] == '_')
        return in_module(symbol, intel, intel + strlen("_mp_"), strlen(intel) - strlen("_mp__"));
    if (length > 3 && strncmp(symbol, "_Q", 2) == 0 && strchr("MFP", symbol[2]) &&
        strchr(symbol, 'P') &&
        strspn(symbol + 2, "MSFP_0123456789abcdefghijklmnopqrstuvwxyz") == length - 2)
        return demangle_flang(symbol);
    return strdup(symbol);
}

char *prof_symbol_demangle(const char *symbol, size_t length)
{
    char *start = strndup(symbol, length);
    char *name = start ? demangle(start, length) : NULL;
    free(start);
    return name;
}
