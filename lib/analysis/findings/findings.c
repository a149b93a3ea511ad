#include "analysis/findings/rules.h"
#include "symbols/abridging.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_SENTENCE = 2048,
    MAX_QUOTED_BYTES = 48
};

static prof_finding_rule *const rules[] = {
    prof_find_short_regions,    prof_find_hot_region,     prof_find_hot_kernel,
    prof_find_hot_function,     prof_find_rank_imbalance, prof_find_rank_waiting,
    prof_find_thread_imbalance, prof_find_thread_waiting, prof_find_gpu_idle,
};

struct prof_quoted prof_quote(const char *name)
{
    struct prof_abridged buffer;
    name = prof_abridge(name ? name : PROF_UNNAMED, MAX_QUOTED_BYTES, &buffer);
    size_t length = strnlen(name, MAX_QUOTED_BYTES);
    /* Not within a character of UTF-8. */
    for (int i = 0; i < 3 && ((unsigned char)name[length] & 0xc0) == 0x80; i++)
        length--;
    struct prof_quoted quoted;
    snprintf(quoted.text, sizeof quoted.text, "'%.*s%s'", (int)length, name,
             name[length] ? "..." : "");
    return quoted;
}

void prof_leader_offer(struct prof_leader *leader, const char *name, uint64_t amount,
                       uint32_t index)
{
    if (!name)
        name = PROF_UNNAMED;
    if (amount > leader->amount ||
        (amount == leader->amount && leader->name && strcmp(name, leader->name) < 0))
        *leader = (struct prof_leader){name, amount, index};
}

static int keep_sentence(struct prof_strings *strings, const char *text, const char **kept)
{
    *kept = NULL;
    if (!text || !*text)
        return 0;
    char sentence[MAX_SENTENCE + 1];
    snprintf(sentence, sizeof sentence, "%.*s%s", MAX_SENTENCE - 1, text,
             text[strlen(text) - 1] == '.' ? "" : ".");
    /* A first word that is more than letters may be a command or a setting, whose case counts. */
    size_t letters = strspn(sentence, "abcdefghijklmnopqrstuvwxyz");
    if (letters && sentence[letters] == ' ' && strncmp(sentence, "prof ", 5) != 0)
        sentence[0] = (char)(sentence[0] - 'a' + 'A');
    return prof_strings_keep(strings, sentence, kept);
}

static bool goes_before(const struct prof_finding *a, const struct prof_finding *b)
{
    if (a->severity != b->severity)
        return a->severity < b->severity;
    return a->severity == PROF_SEVERITY_HINT && a->share > b->share;
}

void prof_findings_add(struct prof_findings *findings, struct prof_finding finding,
                       const char *message_format, ...)
{
    char message[MAX_SENTENCE];
    va_list arguments;
    va_start(arguments, message_format);
    vsnprintf(message, sizeof message, message_format, arguments);
    va_end(arguments);

    if (keep_sentence(&findings->strings, message, &finding.message) ||
        keep_sentence(&findings->strings, finding.remedy, &finding.remedy) ||
        prof_strings_keep(&findings->strings, finding.name, &finding.name) ||
        !prof_list_append(&findings->list, sizeof finding)) {
        findings->error = -ENOMEM;
        return;
    }
    struct prof_finding *all = findings->list.items;
    uint32_t place = findings->list.count - 1;
    for (; place && goes_before(&finding, &all[place - 1]); place--)
        all[place] = all[place - 1];
    all[place] = finding;
}

int prof_findings_of(const struct prof_profile *profile, struct prof_findings *findings)
{
    prof_find_losses(findings, &profile->health);
    prof_find_missing_ranks(findings, &profile->ranks);
    prof_find_unsound_ranks(findings, &profile->ranks);
    prof_find_unaligned_clocks(findings, &profile->run->timeline, profile->ranks.sites.list.count);
    prof_find_weak_sources(findings, &profile->breakdown.sources, profile->health.parts);
    prof_find_poor_samples(findings, profile);
    prof_find_trace_faults(findings, &profile->breakdown.thread_traces);
    prof_find_empty_selection(findings, profile);

    struct prof_region_rows regions;
    int err = prof_profile_regions(profile, PROF_VIEW_FLAT, &regions);
    if (err)
        return err;
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++)
        rules[i](findings, profile, &regions);
    prof_region_rows_free(&regions);
    prof_find_clock_placement(findings, &profile->run->timeline);
    return findings->error;
}

const char *prof_severity_name(enum prof_severity severity)
{
    static const char *const names[] = {
        [PROF_SEVERITY_WARNING] = "warning",
        [PROF_SEVERITY_INFO] = "info",
        [PROF_SEVERITY_HINT] = "hint",
    };
    return names[severity];
}

void prof_findings_free(struct prof_findings *findings)
{
    prof_list_free(&findings->list);
    prof_strings_free(&findings->strings);
    *findings = (struct prof_findings){0};
}
