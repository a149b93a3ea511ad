#include "sources/gpu/filter.h"

#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>

struct range {
    uint64_t first;
    uint64_t last;
};

/* Commas between brackets belong to a template's or a function's parameters. */
static char *end_of_item(char *text)
{
    for (int depth = 0; *text && (*text != ',' || depth > 0); text++)
        depth += (*text == '<' || *text == '(') - (*text == '>' || *text == ')');
    return text;
}

static bool add_items(struct prof_gpu_filter *filter, const char *text,
                      bool (*add)(struct prof_gpu_filter *filter, char *item))
{
    char *copy = strdup(text);
    bool is_valid = copy != NULL;
    for (char *item = copy; item && is_valid;) {
        char *end = end_of_item(item);
        char *next = *end ? end + 1 : NULL;
        *end = '\0';
        item = prof_trim(item);
        is_valid = !*item || add(filter, item);
        item = next;
    }
    free(copy);
    return is_valid;
}

static bool add_pattern(struct prof_gpu_filter *filter, char *item)
{
    struct prof_bytes *patterns = &filter->patterns;
    bool excludes = *item == '!';
    if (excludes)
        item = prof_trim(item + 1);
    if (!*item)
        return false;
    prof_bytes_put(patterns, excludes ? "-*" : "+*", 2);
    for (; *item; item++) {
        /* Names have brackets of their own, so only * and ? are special. */
        if (*item == '[' || *item == '\\')
            prof_bytes_put(patterns, "\\", 1);
        prof_bytes_put(patterns, item, 1);
    }
    prof_bytes_put(patterns, "*", sizeof "*");
    return !patterns->failed;
}

/* Leaves *number alone if there is no text. */
static bool parse_bound(char *text, uint64_t *number)
{
    text = prof_trim(text);
    if (!*text)
        return true;
    char *end;
    errno = 0;
    *number = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && !errno && *number > 0;
}

static bool add_range(struct prof_gpu_filter *filter, char *item)
{
    char *last = item;
    char *separator = strpbrk(item, "-:.");
    if (separator) {
        bool is_dots = *separator == '.';
        if (is_dots && separator[1] != '.')
            return false;
        last = separator + (is_dots ? 2 : 1);
        *separator = '\0';
    }
    struct range range = {1, UINT64_MAX};
    if ((!*item && !*last) || !parse_bound(item, &range.first) || !parse_bound(last, &range.last))
        return false;
    return range.first <= range.last && prof_list_push(&filter->ranges, &range, sizeof range);
}

bool prof_gpu_filter_add_names(struct prof_gpu_filter *filter, const char *text)
{
    return add_items(filter, text, add_pattern);
}

bool prof_gpu_filter_add_ranges(struct prof_gpu_filter *filter, const char *text)
{
    return add_items(filter, text, add_range);
}

void prof_gpu_filter_free(struct prof_gpu_filter *filter)
{
    prof_bytes_free(&filter->patterns);
    prof_list_free(&filter->ranges);
}

static bool matches(const char *pattern, const char *name)
{
    return name && fnmatch(pattern, name, FNM_CASEFOLD) == 0;
}

bool prof_gpu_filter_passes_name(const struct prof_gpu_filter *filter, const char *name,
                                 const char *mangled_name)
{
    bool has_inclusions = false;
    bool is_included = false;
    for (size_t offset = 0; offset < filter->patterns.size;) {
        const char *entry = (const char *)filter->patterns.data + offset;
        bool is_match = matches(entry + 1, name) || matches(entry + 1, mangled_name);
        if (is_match && *entry == '-')
            return false;
        has_inclusions |= *entry == '+';
        is_included |= is_match;
        offset += strlen(entry) + 1;
    }
    return is_included || !has_inclusions;
}

bool prof_gpu_filter_passes_number(const struct prof_gpu_filter *filter, uint64_t number)
{
    const struct range *ranges = filter->ranges.items;
    for (size_t i = 0; i < filter->ranges.count; i++)
        if (number >= ranges[i].first && number <= ranges[i].last)
            return true;
    return !filter->ranges.count;
}
