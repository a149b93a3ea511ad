#include "base/error.h"

#include "base/file.h"
#include "base/isolation.h"
#include "base/sanitizers.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Messages live on the heap: a library that is opened with dlopen has little static TLS. */
static pthread_key_t message_key;
static pthread_once_t message_once = PTHREAD_ONCE_INIT;
static bool have_message_key;
static PROF_THREAD_LOCAL bool message_lost;

/* A sequence lock, odd while the pair changes. A mutex could be left locked by fork. */
static _Atomic unsigned logger_version;
static _Atomic(prof_logger *) logger_function;
static _Atomic(void *) logger_user;

static void create_message_key(void)
{
    have_message_key = pthread_key_create(&message_key, free) == 0;
}

static char *thread_message(bool create)
{
    pthread_once(&message_once, create_message_key);
    if (!have_message_key)
        return NULL;
    char *message = pthread_getspecific(message_key);
    if (message || !create)
        return message;
    message = malloc(PROF_MESSAGE_SIZE);
    if (message && pthread_setspecific(message_key, message) != 0) {
        free(message);
        return NULL;
    }
    return message;
}

int prof_set_error(int code, bool explain, const char *format, ...)
{
    /* Formatted apart, as the arguments may include the previous message. */
    char text[PROF_MESSAGE_SIZE - 128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    char *message = thread_message(true);
    message_lost = !message;
    if (message) {
        char reason[120];
        snprintf(message, PROF_MESSAGE_SIZE, "%s%s%s", text, explain ? ": " : "",
                 explain ? strerror_r(code, reason, sizeof reason) : "");
    }
    return code;
}

const char *prof_local_last_error(void)
{
    const char *message = thread_message(false);
    if (message_lost)
        return "out of memory";
    return message ? message : "";
}

void prof_local_set_logger(prof_logger *logger, void *user)
{
    prof_sanitizer_release(&logger_version);
    unsigned version;
    do
        version = atomic_load(&logger_version) & ~1U;
    while (!atomic_compare_exchange_weak(&logger_version, &version, version + 1));
    atomic_store(&logger_function, logger);
    atomic_store(&logger_user, user);
    atomic_store(&logger_version, version + 2);
}

static void log_to_stderr(const char *message)
{
    char line[PROF_MESSAGE_SIZE + 16];
    int length = snprintf(line, sizeof line, "prof: %s\n", message);
    /* One write, past stdio: the host may hold stderr's lock while it waits for us. */
    prof_write_quietly(STDERR_FILENO, line, (size_t)length);
}

static void log_message(void *message)
{
    unsigned version = atomic_load(&logger_version);
    prof_logger *logger = atomic_load(&logger_function);
    void *user = atomic_load(&logger_user);
    prof_sanitizer_publish_text(message);
    if (!logger || version % 2 || version != atomic_load(&logger_version))
        log_to_stderr(message);
    else
        PROF_CALL_HOST(prof_sanitizer_acquire(&logger_version); logger(message, user));
}

void prof_warn(const char *format, ...)
{
    int saved_errno = errno;
    char message[PROF_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    /* Paths and names come from users, and must not steer a terminal. */
    for (char *at = message; *at; at++)
        if ((unsigned char)*at < ' ' || *at == 0x7f)
            *at = '?';

    prof_run_unisolated(log_message, message);
    errno = saved_errno;
}
