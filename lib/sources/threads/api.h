/* The table through which other copies of the archive reach the recorder's threads source. */
#ifndef PROF_SOURCES_THREADS_API_H
#define PROF_SOURCES_THREADS_API_H

#include <pthread.h>
#include <stddef.h>

typedef int prof_thread_creator(pthread_t *thread, const pthread_attr_t *attributes,
                                void *(*routine)(void *), void *argument);

/* It only grows at the end. */
struct prof_threads_api {
    size_t size;
    int (*create)(prof_thread_creator *real, pthread_t *thread, const pthread_attr_t *attributes,
                  void *(*routine)(void *), void *argument);
    int (*exclude_thread)(void);
    int (*exclude_children_begin)(void);
    int (*exclude_children_end)(void);
};

extern const struct prof_threads_api prof_threads_api;

#endif
