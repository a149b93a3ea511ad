/* The ways out of a process that run no destructor. The sources are stopped before each. */
#include "preload.h"

#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

/* An exec returns only if it has failed. */
#define SUSPENDED(call)                            \
    __extension__({                                \
        bool was_stopped = prof_preload_suspend(); \
        int result = (call);                       \
        if (was_stopped)                           \
            prof_preload_resume();                 \
        result;                                    \
    })

/* Looked up early: dlsym() is safe neither in a signal handler nor in the child of a vfork. */
static struct {
    void *_Atomic exit, *_Atomic execve, *_Atomic execvpe, *_Atomic fexecve;
} next;

#define NEXT(member, name) ((__typeof__(name) *)prof_next_definition(&next.member, #name))

__attribute__((constructor)) static void look_up(void)
{
    (void)NEXT(exit, _exit);
    (void)NEXT(execve, execve);
    (void)NEXT(execvpe, execvpe);
    (void)NEXT(fexecve, fexecve);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved */

PROF_API void _exit(int status)
{
    prof_preload_suspend();
    NEXT(exit, _exit)(status);
    __builtin_unreachable();
}

PROF_API void _Exit(int status)
{
    _exit(status);
}

PROF_API int execve(const char *path, char *const words[], char *const environment[])
{
    /* A shell tries each folder of PATH in turn, and that should not stop the session each time. */
    if (access(path, F_OK) != 0)
        return NEXT(execve, execve)(path, words, environment);
    return SUSPENDED(NEXT(execve, execve)(path, words, environment));
}

PROF_API int execvpe(const char *file, char *const words[], char *const environment[])
{
    return SUSPENDED(NEXT(execvpe, execvpe)(file, words, environment));
}

PROF_API int fexecve(int descriptor, char *const words[], char *const environment[])
{
    return SUSPENDED(NEXT(fexecve, fexecve)(descriptor, words, environment));
}

/* The C library's other exec functions call those above directly, so they need wrappers too. */

PROF_API int execv(const char *path, char *const words[])
{
    return execve(path, words, environ);
}

PROF_API int execvp(const char *file, char *const words[])
{
    return execvpe(file, words, environ);
}

static int exec_list(__typeof__(execve) *exec, const char *file, const char *first, va_list rest,
                     bool ends_with_environment)
{
    size_t count = 1;
    va_list counted;
    va_copy(counted, rest);
    for (const char *word = first; word; word = va_arg(counted, const char *))
        count++;
    va_end(counted);

    char *words[count];
    words[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        words[i] = va_arg(rest, char *);
    return exec(file, words, ends_with_environment ? va_arg(rest, char *const *) : environ);
}

#define EXEC_WITH_LIST(name, exec, ends_with_environment)                       \
    PROF_API int name(const char *file, const char *first, ...)                 \
    {                                                                           \
        va_list rest;                                                           \
        va_start(rest, first);                                                  \
        int result = exec_list(exec, file, first, rest, ends_with_environment); \
        va_end(rest);                                                           \
        return result;                                                          \
    }

EXEC_WITH_LIST(execl, execve, false)
EXEC_WITH_LIST(execle, execve, true)
EXEC_WITH_LIST(execlp, execvpe, false)

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
