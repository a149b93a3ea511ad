/* Calls from the places that run while a thread or the process is being taken down. */
#include "victim.h"

#include <errno.h>
#include <stdlib.h>

static void call_late(const char *place)
{
    if (!board || !board->late_calls)
        return;
    PROF_BEGIN("late");
    prof_arg_string("place", place);
    prof_mark(place);
    PROF_END();
    prof_thread_name(place);
    prof_metadata("last place", place);
    int error = prof_session_flush(session);
    EXPECT(error == 0 || error == -EBADF);
}

static void exit_handler(void)
{
    call_late("exit handler");
}

/* Registered before any session exists, as the destructor of a C++ global is. */
void late_calls_at_exit(void)
{
    EXPECT(atexit(exit_handler) == 0);
}

__attribute__((destructor)) static void static_destructor(void)
{
    call_late("static destructor");
}

/* The latest that a program can ask for. */
__attribute__((destructor(101))) static void last_destructor(void)
{
    call_late("last destructor");
    if (board && board->late_calls) {
        int error = prof_session_destroy(session);
        EXPECT(error == 0 || error == -EBADF);
    }
}

static pthread_key_t thread_key;

/* Asks for a second round, which comes after prof's own destructor whatever the keys' order. */
static void thread_destructor(void *round)
{
    if (round == &thread_key)
        pthread_setspecific(thread_key, board);
    else
        call_late("thread destructor");
}

static void create_thread_key(void)
{
    EXPECT(pthread_key_create(&thread_key, thread_destructor) == 0);
}

void late_calls_at_thread_exit(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_thread_key);
    pthread_setspecific(thread_key, &thread_key);
}
