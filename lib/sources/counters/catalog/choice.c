#include "sources/counters/catalog/choice.h"

#include "base/error.h"
#include "base/text.h"
#include "sources/counters/catalog/agent_filter.h"
#include "sources/counters/catalog/registry.h"
#include "sources/counters/providers/built_in.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#define SEPARATORS ",; \t\r\n\"'"

enum {
    LONGEST_TERM = PROF_LONGEST_PROVIDER_NAME + PROF_LONGEST_COUNTER_NAME + 1,
    MAX_TERMS = 1024
};

struct word {
    char text[LONGEST_TERM + 1];
};

/* One name or pattern of the list. */
struct term {
    struct word typed;
    struct word pattern;
    const prof_counter_provider *provider; /* the one that it starts with, if any */
    bool is_wildcard;
};

/* Leaves out the characters that prof_same_word() ignores. A colon or slash after the provider
 * counts as a dot. */
static struct word fold(const char *text)
{
    struct word word = {""};
    for (size_t length = 0; *text && length < LONGEST_TERM; text++) {
        if (*text == ':' || *text == '/')
            word.text[length++] = '.';
        else if (*text >= 'A' && *text <= 'Z')
            word.text[length++] = (char)(*text - 'A' + 'a');
        else if (*text != '-' && *text != '_')
            word.text[length++] = *text;
    }
    return word;
}

static const prof_counter_provider *provider_of(const char *pattern)
{
    struct word first;
    snprintf(first.text, sizeof first.text, "%.*s", (int)strcspn(pattern, "."), pattern);
    for (size_t i = 0; prof_counter_provider_at(i); i++)
        if (prof_same_word(prof_counter_provider_at(i)->name, first.text))
            return prof_counter_provider_at(i);
    return NULL;
}

/* False after the last. One that is too long to be a name is cut, and then matches nothing. */
static bool next_term(const char **names, struct term *term)
{
    const char *start = *names + strspn(*names, SEPARATORS);
    size_t length = strcspn(start, SEPARATORS);
    *names = start + length;
    if (!length)
        return false;
    snprintf(term->typed.text, sizeof term->typed.text, "%.*s",
             (int)(length < LONGEST_TERM ? length : LONGEST_TERM), start);
    term->pattern = fold(length > LONGEST_TERM ? "" : term->typed.text);
    term->provider = provider_of(term->pattern.text);
    bool is_whole_provider = term->provider && !strchr(term->pattern.text, '.');
    if (is_whole_provider || strcmp(term->pattern.text, "all") == 0)
        term->pattern = fold("*");
    term->is_wildcard = strpbrk(term->pattern.text, "*?[") != NULL;
    return true;
}

bool prof_counters_are_named(const char *names)
{
    return names && names[strspn(names, SEPARATORS)] && !prof_same_word(names, "none");
}

static const char *short_name(const struct prof_listed_counter *counter)
{
    return counter->spec.name + strlen(counter->provider->name) + 1;
}

static bool matches(const struct term *term, const struct prof_listed_counter *counter)
{
    if (term->provider && term->provider != counter->provider)
        return false;
    return fnmatch(term->pattern.text, fold(counter->spec.name).text, 0) == 0 ||
           (!term->provider && fnmatch(term->pattern.text, fold(short_name(counter)).text, 0) == 0);
}

static bool may_refer_to(const char *names, const prof_counter_provider *provider)
{
    for (struct term term; next_term(&names, &term);)
        if (!term.provider || term.provider == provider)
            return true;
    return false;
}

bool prof_counters_may_name_devices(const char *names)
{
    for (struct term term; prof_counters_are_named(names) && next_term(&names, &term);)
        if (!prof_provider_is_of_process(term.provider))
            return true;
    return false;
}

static int fail_unknown(const struct prof_counter_request *request,
                        const struct prof_counter_catalog *catalog, const struct term *term)
{
    const char *nearest = NULL;
    size_t fewest_edits = SIZE_MAX;
    for (size_t i = 0; i < catalog->counters.count; i++) {
        const struct prof_listed_counter *counter = prof_listed_at(catalog, i);
        size_t edits = prof_word_distance(term->typed.text, counter->spec.name);
        size_t short_edits = prof_word_distance(term->typed.text, short_name(counter));
        edits = short_edits < edits ? short_edits : edits;
        if (edits < fewest_edits) {
            fewest_edits = edits;
            nearest = counter->spec.name;
        }
    }
    const prof_counter_provider *only = request->only_provider;
    if (!nearest)
        return PROF_FAIL(EINVAL, "there is no counter \"%s\"; see prof counters", term->typed.text);
    return PROF_FAIL(EINVAL, "there is no counter \"%s\"%s%s; the nearest is \"%s\"",
                     term->typed.text, only ? " in " : "", only ? only->name : "", nearest);
}

/* How far the counters get that a term is tried on. */
enum verdict {
    OTHER_NAME,
    NEEDS_FULL_NAME,
    OTHER_AGENT,
    UNAVAILABLE,
    AVAILABLE
};

static enum verdict judge(const struct prof_counter_request *request, const struct term *term,
                          const struct prof_listed_counter *counter)
{
    if (!matches(term, counter))
        return OTHER_NAME;
    if (term->is_wildcard && counter->spec.flags & PROF_COUNTER_OPT_IN && !request->is_for_listing)
        return NEEDS_FULL_NAME;
    if (!prof_agent_filter_passes(request->agents, counter->spec.agent))
        return OTHER_AGENT;
    return counter->spec.reason ? UNAVAILABLE : AVAILABLE;
}

static int apply_term(const struct prof_counter_request *request,
                      struct prof_counter_catalog *catalog, const struct term *term)
{
    enum verdict best = OTHER_NAME;
    for (size_t i = 0; i < catalog->counters.count && best != AVAILABLE; i++) {
        enum verdict verdict = judge(request, term, prof_listed_at(catalog, i));
        best = verdict > best ? verdict : best;
    }
    if (best == OTHER_NAME)
        return fail_unknown(request, catalog, term);
    if (best == NEEDS_FULL_NAME)
        return PROF_FAIL(EINVAL, "\"%s\" matches only counters that must be named in full",
                         term->typed.text);
    if (best == OTHER_AGENT)
        return PROF_FAIL(EINVAL, "none of the agents \"%.100s\" has the counter \"%s\"",
                         request->agents, term->typed.text);

    for (size_t i = 0; i < catalog->counters.count; i++) {
        struct prof_listed_counter *counter = prof_listed_at(catalog, i);
        enum verdict verdict = judge(request, term, counter);
        /* A device that lacks a counter asked for by name is worth a warning. */
        bool is_missed = request->is_for_listing || (!term->is_wildcard && counter->spec.agent);
        if (verdict == best || (verdict == UNAVAILABLE && is_missed))
            counter->is_chosen = true;
    }
    return 0;
}

static bool is_in_scope(const struct prof_counter_request *request,
                        const prof_counter_provider *provider)
{
    return request->scope == PROF_ALL_COUNTERS ||
           prof_provider_is_of_process(provider) == (request->scope == PROF_PROCESS_COUNTERS);
}

static int list_providers(const struct prof_counter_request *request, const char *names,
                          struct prof_counter_catalog *catalog)
{
    if (request->only_provider)
        return prof_counter_catalog_add(catalog, request->only_provider);
    int error = 0;
    for (size_t i = 0; !error && prof_counter_provider_at(i); i++) {
        const prof_counter_provider *provider = prof_counter_provider_at(i);
        if (may_refer_to(names, provider) &&
            (request->scope != PROF_PROCESS_COUNTERS || is_in_scope(request, provider)))
            error = prof_counter_catalog_add(catalog, provider);
    }
    return error;
}

static size_t count_terms(const char *names)
{
    size_t count = 0;
    for (struct term term; count <= MAX_TERMS && next_term(&names, &term);)
        count++;
    return count;
}

static void keep_chosen(const struct prof_counter_request *request,
                        struct prof_counter_catalog *catalog)
{
    uint32_t kept = 0;
    for (size_t i = 0; i < catalog->counters.count; i++)
        if (prof_listed_at(catalog, i)->is_chosen &&
            is_in_scope(request, prof_listed_at(catalog, i)->provider))
            *prof_listed_at(catalog, kept++) = *prof_listed_at(catalog, i);
    catalog->counters.count = kept;
}

int prof_counters_choose(const struct prof_counter_request *request,
                         struct prof_counter_catalog *chosen)
{
    const char *names = request->names ? request->names : "*";
    if (!prof_counters_are_named(names))
        return 0;
    if (count_terms(names) > MAX_TERMS)
        return PROF_FAIL(E2BIG, "more than %d counters are named; use a wildcard", MAX_TERMS);

    int error = list_providers(request, names, chosen);
    bool knows_all = request->scope != PROF_PROCESS_COUNTERS;
    if (!error && knows_all)
        error = prof_agent_filter_check(request->agents, chosen);
    for (struct term term; !error && next_term(&names, &term);) {
        int mistake = apply_term(request, chosen, &term);
        error = knows_all ? mistake : 0;
    }
    if (error)
        prof_counter_catalog_free(chosen);
    else
        keep_chosen(request, chosen);
    return error;
}
