#include "symbols/abridging.h"

#include "base/text.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#define LAMBDA "{lambda"

enum {
    /* Shorter ones may be what tells regions apart, as in "level(3)". */
    MIN_PARAMETERS = 8,
    DEEPEST_ARGUMENTS = 6
};

static bool is_in_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

/* Replaces the text from `start` to `end` by one that is no longer. */
static void replace(char *start, const char *end, const char *by)
{
    const size_t length = strlen(by);
    memmove(start + length, end, strlen(end) + 1);
    for (size_t i = 0; i < length; i++)
        start[i] = by[i];
}

static void drop_all(char *text, const char *unwanted)
{
    while ((text = strstr(text, unwanted)))
        replace(text, text + strlen(unwanted), "");
}

/* The partner of the bracket at `open`, or NULL. */
static char *partner_of(char *open, char close)
{
    size_t depth = 0;
    for (char *at = open; *at; at++) {
        depth += *at == *open;
        if (*at == close && !--depth)
            return at;
    }
    return NULL;
}

/* The length of what comes before the parameter list, or 0 if there is none. */
static size_t length_before_parameters(const char *name, size_t length)
{
    const size_t qualifier = strlen(" const");
    const bool is_const =
        length > qualifier && prof_starts_with(name + length - qualifier, " const");
    length -= is_const ? qualifier : 0;
    if (!length || name[length - 1] != ')')
        return 0;
    size_t depth = 0;
    for (size_t at = length; --at;) {
        depth += name[at] == ')';
        if (name[at] == '(' && !--depth)
            return name[at - 1] != ' ' && (length - at >= MIN_PARAMETERS || memchr(name, ':', at))
                       ? at
                       : 0;
    }
    return 0;
}

/* Those of lambdas, and of the functions that hold lambdas and local classes. */
static void drop_inner_parameters(char *text)
{
    drop_all(text, "(anonymous namespace)::");
    for (char *at = text; (at = strchr(at, '('));) {
        const char *end = partner_of(at, ')');
        if (end && prof_starts_with(end, ") const::"))
            end += strlen(" const");
        if (end && (end[1] == '#' || prof_starts_with(end + 1, "::")))
            replace(at, end + 1, "");
        else
            at++;
    }
    for (char *at = text; (at = strstr(at, "}::operator()")); at++)
        replace(at + 1, at + strlen("}::operator()"), "");
}

/* How many scopes the qualified name at `name` has before its last part. */
static unsigned count_scopes(char *name, char **last_part)
{
    unsigned scopes = 0;
    *last_part = name;
    for (char *next = name; next && (is_in_word(*next) || prof_starts_with(next, LAMBDA));) {
        scopes += next != name;
        *last_part = next;
        while (is_in_word(*next))
            next++;
        if (*next == '<' && (next = partner_of(next, '>')))
            next++;
        next = next && prof_starts_with(next, "::") ? next + 2 : NULL;
    }
    return scopes;
}

/* Only the name of a function template has one. */
static void drop_return_type(char *text)
{
    const char *name = text;
    int depth = 0;
    for (const char *at = text; *at && (depth || !prof_starts_with(at, "operator")); at++) {
        depth += (strchr("<({[", *at) != NULL) - (strchr(">)}]", *at) != NULL);
        if (*at == ' ' && !depth)
            name = at + 1;
    }
    if (*text && text[strlen(text) - 1] == '>')
        replace(text, name, "");
}

/* Leaves `outer` scopes before the function's own name, and `inner` before each template argument.
 * A lambda keeps the function that it was written in. */
static void drop_scopes(char *text, unsigned outer, unsigned inner)
{
    int depth = 0;
    for (char *at = text; *at;) {
        char *end;
        const unsigned scopes = count_scopes(at, &end);
        unsigned kept = depth ? inner : outer;
        if (!kept && *end == '{')
            kept = 1;
        char *word_end = at;
        while (is_in_word(*word_end))
            word_end++;
        if (scopes > kept && prof_starts_with(word_end, "::")) {
            replace(at, word_end + 2, "");
        } else {
            depth += (*at == '<') - (*at == '>');
            at = word_end > at ? word_end : at + 1;
        }
    }
}

/* Writes "<>" for the lists at that depth, from 1, that hold no lambda. */
static void drop_arguments(char *text, int unwanted_depth)
{
    int depth = 0;
    for (char *at = text; *at; at++) {
        depth += (*at == '<') - (*at == '>');
        const char *end = *at == '<' && depth == unwanted_depth ? partner_of(at, '>') : NULL;
        if (end && !memchr(at, '{', (size_t)(end - at)))
            replace(at + 1, end, "");
    }
}

/* Of a library's template that runs the user's lambda, the lambda is what matters. */
static void keep_only_lambda(char *text)
{
    char *lambda = strstr(text, LAMBDA);
    char *open = strchr(text, '<');
    while (lambda && open && open < lambda) {
        char *close = partner_of(open, '>');
        if (!close)
            return;
        if (close < lambda) {
            open = strchr(close, '<');
            continue;
        }
        const char *start = lambda;
        while (start > open + 1 &&
               (is_in_word(start[-1]) || start[-1] == ':' || prof_starts_with(start - 1, "<>") ||
                prof_starts_with(start - 2, "<>")))
            start--;
        char *end = partner_of(lambda, '}');
        if (end && end < close) {
            replace(end + 1, close, "");
            replace(open + 1, start, "");
        }
        return;
    }
}

static void shorten(char *text, size_t room)
{
    if (strlen(text) > room) {
        drop_inner_parameters(text);
        drop_return_type(text);
        for (char *at = text; (at = strstr(at, " >"));)
            replace(at, at + 1, "");
    }
    if (strlen(text) > room)
        drop_scopes(text, 1, 1);
    if (strlen(text) > room)
        drop_scopes(text, 1, 0);
    /* Before a function template there is mostly a namespace, and its arguments say more. */
    if (strlen(text) > room && text[strlen(text) - 1] == '>')
        drop_scopes(text, 0, 0);
    for (int depth = DEEPEST_ARGUMENTS; depth > 1 && strlen(text) > room; depth--)
        drop_arguments(text, depth);
    if (strlen(text) > room)
        keep_only_lambda(text);
    /* A method's name says more than the arguments of its class. */
    if (strlen(text) > room && text[strlen(text) - 1] != '>')
        drop_arguments(text, 1);
}

const char *prof_abridge(const char *name, size_t room, struct prof_abridged *buffer)
{
    const size_t whole = strlen(name);
    if (whole <= room)
        return name;
    /* The symbolizer's "[OpenMP line 7]" or "[file.c]" is there to tell the name apart. */
    const char *tag = name[whole - 1] == ']' ? strrchr(name, '[') : NULL;
    tag = tag && tag > name && tag[-1] == ' ' ? tag - 1 : name + whole;
    const size_t tag_length = strlen(tag);
    size_t length = length_before_parameters(name, whole - tag_length);
    /* GCC's debug information gives some inlined functions no parameters. */
    if (!length && (strstr(name, ">::") || strstr(name, "::" LAMBDA)))
        length = whole - tag_length;
    if (!length || length + tag_length >= sizeof buffer->text)
        return name;
    const size_t skipped = prof_starts_with(name, "void ") ? strlen("void ") : 0;
    memcpy(buffer->text, name + skipped, length - skipped);
    buffer->text[length - skipped] = '\0';
    shorten(buffer->text, room > tag_length ? room - tag_length : 0);
    memcpy(strchr(buffer->text, '\0'), tag, tag_length + 1);
    return buffer->text;
}
