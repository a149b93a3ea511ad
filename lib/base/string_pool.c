#include "base/string_pool.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Sets *key to the text's, or to the one that it would get. */
static char **find_text(const struct prof_strings *strings, const char *text, uint64_t *key)
{
    /* A text whose hash is taken by another one gets the next free key. */
    *key = prof_key_of_bytes(text, strlen(text));
    char **entry = prof_keyed_find(&strings->texts, *key, sizeof *entry);
    while (entry && strcmp(*entry, text) != 0)
        entry = prof_keyed_find(&strings->texts, ++*key, sizeof *entry);
    return entry;
}

static char **add_text(struct prof_strings *strings, uint64_t key, const char *text)
{
    char *copy = strdup(text);
    char **entry = copy ? prof_keyed_obtain(&strings->texts, key, sizeof *entry) : NULL;
    if (entry)
        *entry = copy;
    else
        free(copy);
    return entry;
}

int prof_strings_number(struct prof_strings *strings, const char *text, uint32_t *number)
{
    *number = 0;
    if (!text)
        return 0;

    uint64_t key = 0;
    char **entry = find_text(strings, text, &key);
    if (!entry)
        entry = add_text(strings, key, text);
    if (!entry)
        return -ENOMEM;
    *number = (uint32_t)(entry - (char **)strings->texts.list.items) + 1;
    return 0;
}

int prof_strings_keep(struct prof_strings *strings, const char *text, const char **copy)
{
    uint32_t number = 0;
    int err = prof_strings_number(strings, text, &number);
    *copy = prof_strings_text(strings, number);
    return err;
}

int prof_strings_print(struct prof_strings *strings, const char **copy, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        return -ENOMEM;
    int err = prof_strings_keep(strings, text, copy);
    free(text);
    return err;
}

const char *prof_strings_find(const struct prof_strings *strings, const char *text)
{
    uint64_t key = 0;
    char **entry = text ? find_text(strings, text, &key) : NULL;
    return entry ? *entry : NULL;
}

void prof_strings_free(struct prof_strings *strings)
{
    char **texts = strings->texts.list.items;
    for (uint32_t i = 0; i < strings->texts.list.count; i++)
        free(texts[i]);
    prof_keyed_free(&strings->texts);
}
