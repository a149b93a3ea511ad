#include "session/sinks/callback_thread.h"

#include "base/error.h"
#include "session/engine/background.h"
#include "session/engine/engine.h"
#include "session/handles.h"
#include "session/process.h"
#include "session/sinks/buffer.h"
#include "session/tools/tools.h"

#include <stdlib.h>

/* Under the engine's lock. */
static struct prof_callback_runner *named_runners;
static struct prof_callback_runner *default_runner;

static PROF_THREAD_LOCAL struct prof_callback_runner *this_runner;

bool prof_is_in_callback(void)
{
    return this_runner != NULL;
}

void prof_callback_give_up_on_caller(void)
{
    struct prof_callback_runner *runner = this_runner;
    if (!runner)
        return;
    prof_lock(&runner->mutex);
    runner->never_returns = true;
    prof_event_wake_all(&runner->progressed);
    prof_unlock(&runner->mutex);
    this_runner = NULL;
}

static void run_callbacks(void *argument)
{
    struct prof_callback_runner *runner = argument;
    this_runner = runner;
    prof_lock(&runner->mutex);
    while (!runner->is_ending) {
        struct prof_block *block = runner->first;
        if (!block) {
            prof_event_wait(&runner->work, &runner->mutex, PROF_FOREVER);
            continue;
        }
        runner->first = block->next;
        if (!runner->first)
            runner->end = &runner->first;
        prof_buffer_deliver(block);
    }
    bool frees_itself = runner->frees_itself;
    prof_unlock(&runner->mutex);
    if (frees_itself)
        free(runner);
}

static int start_runner(struct prof_callback_runner **result)
{
    prof_process_prepare();
    struct prof_callback_runner *runner = calloc(1, sizeof *runner);
    if (!runner)
        return PROF_FAIL_SYSTEM(ENOMEM, "cannot create a callback thread");
    runner->end = &runner->first;
    int error = prof_background_retain();
    if (!error) {
        error = prof_spawn(&runner->thread, "prof-callback", run_callbacks, runner);
        if (error)
            prof_background_release();
    }
    if (error)
        free(runner);
    else
        *result = runner;
    return error;
}

static void end_runner(struct prof_callback_runner *runner)
{
    bool is_caller = pthread_equal(runner->thread, pthread_self());
    prof_lock(&runner->mutex);
    runner->is_ending = true;
    runner->frees_itself = is_caller;
    prof_event_wake_all(&runner->work);
    prof_unlock(&runner->mutex);
    if (is_caller) {
        pthread_detach(runner->thread);
    } else {
        pthread_join(runner->thread, NULL);
        free(runner);
    }
    prof_background_release();
}

static int assign_default(struct prof_callback_runner **result)
{
    struct prof_callback_runner *spare = NULL;
    prof_engine_lock();
    if (!default_runner) {
        prof_engine_unlock();
        int error = start_runner(&spare);
        if (error)
            return error;
        prof_engine_lock();
    }
    /* Another thread may have made one meanwhile. */
    if (!default_runner && spare) {
        default_runner = spare;
        spare = NULL;
    }
    *result = default_runner;
    (*result)->buffer_count++;
    prof_engine_unlock();
    if (spare)
        end_runner(spare);
    return 0;
}

int prof_callback_runner_assign(prof_callback_thread *handle, struct prof_callback_runner **result)
{
    if (!handle)
        return assign_default(result);
    int error;
    prof_engine_lock();
    *result = prof_handle_object(PROF_HANDLE_CALLBACK_THREAD, handle, &error);
    if (*result)
        (*result)->buffer_count++;
    prof_engine_unlock();
    return error;
}

void prof_callback_runner_unassign(struct prof_callback_runner *runner)
{
    prof_engine_lock();
    bool ends = --runner->buffer_count == 0 && !runner->handle;
    if (ends && default_runner == runner)
        default_runner = NULL;
    prof_engine_unlock();
    if (ends)
        end_runner(runner);
}

void prof_callback_runner_retire(struct prof_callback_runner *runner)
{
    prof_engine_lock();
    if (default_runner == runner)
        default_runner = NULL;
    prof_engine_unlock();
}

int prof_local_callback_thread_create(prof_callback_thread **thread)
{
    if (!thread)
        return PROF_FAIL(EINVAL, "prof_callback_thread_create needs a place for the thread");
    *thread = NULL;
    struct prof_callback_runner *runner = NULL;
    int error = start_runner(&runner);
    if (error)
        return error;
    prof_engine_lock();
    uint64_t handle = prof_handle_create(PROF_HANDLE_CALLBACK_THREAD, runner);
    if (handle) {
        runner->handle = handle;
        runner->owner = prof_initializing_tool();
        runner->next = named_runners;
        named_runners = runner;
    }
    prof_engine_unlock();
    if (!handle) {
        end_runner(runner);
        return PROF_FAIL_SYSTEM(ENOMEM, "cannot create a callback thread");
    }
    *thread = (prof_callback_thread *)(uintptr_t)handle;
    return 0;
}

static void withdraw(struct prof_callback_runner *runner)
{
    struct prof_callback_runner **link = &named_runners;
    while (*link != runner)
        link = &(*link)->next;
    *link = runner->next;
    prof_handle_destroy(runner->handle);
    runner->handle = 0;
}

int prof_local_callback_thread_destroy(prof_callback_thread *thread)
{
    if (!thread || prof_handle_is_inherited(thread))
        return 0;
    int error;
    prof_engine_lock();
    struct prof_callback_runner *runner =
        prof_handle_object(PROF_HANDLE_CALLBACK_THREAD, thread, &error);
    if (runner && runner->buffer_count)
        error = PROF_FAIL(EBUSY, "the callback thread is busy: buffers are assigned to it");
    else if (runner)
        withdraw(runner);
    prof_engine_unlock();
    if (runner && !error)
        end_runner(runner);
    return error;
}

/* One that others' buffers still use goes on without its handle, and ends with the last of them. */
void prof_callback_threads_destroy_owned(const void *owner)
{
    for (;;) {
        prof_engine_lock();
        struct prof_callback_runner *runner = named_runners;
        while (runner && runner->owner != owner)
            runner = runner->next;
        if (runner) {
            withdraw(runner);
            runner->buffer_count++;
        }
        prof_engine_unlock();
        if (!runner)
            return;
        prof_callback_runner_unassign(runner);
    }
}

void prof_callback_threads_forget(void)
{
    named_runners = NULL;
    default_runner = NULL;
    this_runner = NULL;
}
