#include "scratch.h"

#include "check.h"

#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    WALK_DESCRIPTORS = 16,
    READ_STEP = 65536
};

/* Texts stay on a list, so that a leak checker finds them reachable. */
struct kept_text {
    struct kept_text *next;
    char *text;
};

static pthread_mutex_t kept_lock = PTHREAD_MUTEX_INITIALIZER;
static struct kept_text *kept_texts;

static pthread_once_t directory_once = PTHREAD_ONCE_INIT;
static char directory[PATH_MAX];
static pid_t directory_owner;

static const char *keep_formatted(const char *format, va_list arguments)
{
    struct kept_text *kept = malloc(sizeof *kept);
    REQUIRE(kept);
    REQUIRE(vasprintf(&kept->text, format, arguments) >= 0);
    pthread_mutex_lock(&kept_lock);
    kept->next = kept_texts;
    kept_texts = kept;
    pthread_mutex_unlock(&kept_lock);
    return kept->text;
}

const char *scratch_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = keep_formatted(format, arguments);
    va_end(arguments);
    return text;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    (void)remove(path);
    return 0;
}

void remove_tree(const char *path)
{
    nftw(path, remove_entry, WALK_DESCRIPTORS, FTW_DEPTH | FTW_PHYS);
}

static void remove_directory(void)
{
    if (getpid() == directory_owner)
        remove_tree(directory);
}

static void make_directory(void)
{
    const char *parent = getenv("TMPDIR");
    (void)snprintf(directory, sizeof directory, "%s/prof-test-XXXXXX",
                   parent && *parent ? parent : "/tmp");
    REQUIRE(mkdtemp(directory));
    directory_owner = getpid();
    REQUIRE(atexit(remove_directory) == 0);
}

const char *scratch_dir(void)
{
    pthread_once(&directory_once, make_directory);
    return directory;
}

const char *scratch_path(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *name = keep_formatted(format, arguments);
    va_end(arguments);
    return scratch_text("%s/%s", scratch_dir(), name);
}

const char *only_match(const char *pattern)
{
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    cr_assert_eq(found.gl_pathc, 1, "%zu paths match %s", found.gl_pathc, pattern);
    const char *path = scratch_text("%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

size_t count_matches(const char *pattern)
{
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

bool path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

char *read_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rbe");
    cr_assert_not_null(file, "cannot open %s", path);
    /* Files of /proc have no size to ask for. */
    char *bytes = NULL;
    size_t length = 0;
    for (size_t capacity = READ_STEP;; capacity *= 2) {
        char *grown = realloc(bytes, capacity + 1);
        REQUIRE(grown);
        bytes = grown;
        length += fread(bytes + length, 1, capacity - length, file);
        if (length < capacity)
            break;
    }
    REQUIRE(!ferror(file));
    REQUIRE(fclose(file) == 0);
    bytes[length] = '\0';
    if (size)
        *size = length;
    return bytes;
}

void write_file(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wbe");
    cr_assert_not_null(file, "cannot create %s", path);
    REQUIRE(fwrite(bytes, 1, size, file) == size);
    REQUIRE(fclose(file) == 0);
}
