#include "warnings.h"

#include "scratch.h"

#include <prof/common.h>
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const char *text = "";
static size_t count;

static void keep_warning(const char *message, void *user)
{
    (void)user;
    pthread_mutex_lock(&lock);
    text = scratch_text("%s%s\n", text, message);
    count++;
    pthread_mutex_unlock(&lock);
}

void warnings_capture(void)
{
    pthread_mutex_lock(&lock);
    text = "";
    count = 0;
    pthread_mutex_unlock(&lock);
    prof_set_logger(keep_warning, NULL);
}

size_t warnings_count(void)
{
    pthread_mutex_lock(&lock);
    size_t result = count;
    pthread_mutex_unlock(&lock);
    return result;
}

const char *warnings_text(void)
{
    pthread_mutex_lock(&lock);
    const char *result = text;
    pthread_mutex_unlock(&lock);
    return result;
}
