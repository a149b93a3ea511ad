#include "report/text/output.h"

#include "export/destination.h"
#include "report/text/escape.h"
#include "report/text/progress.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    DEFAULT_WIDTH = 120,
    DEFAULT_HEIGHT = 24,
    MIN_WIDTH = 20,
    MAX_MESSAGE = 8192
};

static int write_error;
static struct prof_destination file; /* has no name unless output is redirected */
static bool is_whole;

static void do_nothing(int signal_number)
{
    (void)signal_number;
}

void prof_output_begin(void)
{
    /* The write then fails, with a cause. Unlike SIG_IGN, a handler is not passed on by exec. */
    struct sigaction action = {.sa_handler = do_nothing, .sa_flags = SA_RESTART};
    sigaction(SIGPIPE, &action, NULL);
    sigaction(SIGXFSZ, &action, NULL);

    /* For the widths of characters. Names are shown as UTF-8 whatever the user's locale is. */
    if (!setlocale(LC_CTYPE, "C.UTF-8"))
        setlocale(LC_CTYPE, "");
}

static void note_result(bool written)
{
    if (!written)
        write_error = errno ? errno : EIO;
}

bool prof_output_works(void)
{
    return write_error == 0;
}

bool prof_output_flush(void)
{
    if (!write_error)
        note_result(fflush(stdout) == 0);
    return write_error == 0;
}

int prof_output_redirect(const char *path, const char *const *stores)
{
    const struct prof_destination_rules rules = {.type = PROF_DESTINATION_STREAM};
    if (prof_destination_open(&file, path, rules, stores)) {
        file.name = NULL;
        return prof_fail("%s", prof_last_error());
    }
    return prof_exit_status_of(dup2(file.descriptor, STDOUT_FILENO) < 0 ? -errno : 0);
}

void prof_output_keep(void)
{
    is_whole = true;
}

int prof_output_end(int status)
{
    prof_progress_erase();
    if (!prof_output_flush() && write_error != EPIPE)
        status = prof_fail("cannot write to %s: %s", file.name ? file.name : "standard output",
                           strerror(write_error));
    if (!file.name)
        return status;
    if (!write_error && (is_whole || status == PROF_EXIT_DONE) && prof_destination_commit(&file))
        status = prof_fail("%s", prof_last_error());
    prof_destination_close(&file);
    return status;
}

bool prof_output_is_terminal(void)
{
    return isatty(STDOUT_FILENO);
}

static struct winsize terminal_size(void)
{
    struct winsize size = {0};
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size : (struct winsize){0};
}

size_t prof_output_width(void)
{
    const char *columns = getenv("COLUMNS");
    long width = columns ? strtol(columns, NULL, 10) : 0;
    if (width <= 0)
        width = terminal_size().ws_col;
    if (width <= 0)
        return DEFAULT_WIDTH;
    return width < MIN_WIDTH ? MIN_WIDTH : (size_t)width;
}

size_t prof_output_height(void)
{
    size_t height = terminal_size().ws_row;
    return height ? height : DEFAULT_HEIGHT;
}

/* Even a pipe may lead to the terminal, through a pager. */
static void make_room(void)
{
    if (!file.name)
        prof_progress_erase();
}

void prof_put_bytes(const char *bytes, size_t size)
{
    make_room();
    if (!write_error)
        note_result(fwrite(bytes, 1, size, stdout) == size);
}

void prof_put(const char *text)
{
    prof_put_bytes(text, strlen(text));
}

void prof_put_drained(struct prof_bytes *bytes)
{
    if (bytes->failed && !write_error)
        write_error = ENOMEM;
    if (bytes->size)
        prof_put_bytes((const char *)bytes->data, bytes->size);
    prof_bytes_clear(bytes);
}

struct prof_json prof_output_json(void)
{
    static struct prof_bytes pending;
    return (struct prof_json){.out = &pending, .is_indented = true, .drain = prof_put_drained};
}

void prof_put_spaces(size_t count)
{
    prof_print("%*s", (int)count, "");
}

void prof_print(const char *format, ...)
{
    if (write_error)
        return;
    make_room();
    va_list arguments;
    va_start(arguments, format);
    note_result(vprintf(format, arguments) >= 0);
    va_end(arguments);
}

__attribute__((format(printf, 1, 0))) static void tell(const char *format, va_list arguments)
{
    char message[MAX_MESSAGE];
    char safe[MAX_MESSAGE];
    vsnprintf(message, sizeof message, format, arguments);
    prof_escape_for_terminal(message, safe, sizeof safe);
    prof_progress_erase();
    prof_output_flush();
    fprintf(stderr, "prof: %s\n", safe);
}

void prof_tell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell(format, arguments);
    va_end(arguments);
}

int prof_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell(format, arguments);
    va_end(arguments);
    return PROF_EXIT_FAILED;
}

int prof_misuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell(format, arguments);
    va_end(arguments);
    return PROF_EXIT_USAGE;
}

int prof_exit_status_of(int err)
{
    if (!err)
        return PROF_EXIT_DONE;
    return prof_fail("%s", err == -ENOMEM ? "out of memory" : strerror(-err));
}
