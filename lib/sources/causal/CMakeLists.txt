prof_glob(sources *.c)
list(REMOVE_ITEM sources samples.c places.c samples_absent.c)
# Functions and lines need the sampler, whose folder is configured after this one.
set(here "${CMAKE_CURRENT_SOURCE_DIR}")
set(samples "$<IN_LIST:PROF_HAVE_SAMPLING_SOURCE,$<TARGET_PROPERTY:prof,COMPILE_DEFINITIONS>>")
target_sources(prof PRIVATE ${sources} "$<${samples}:${here}/places.c>"
    "${here}/samples$<$<NOT:${samples}>:_absent>.c")
target_compile_definitions(prof PRIVATE PROF_HAVE_CAUSAL_SOURCE)

# lib/adapters/preload builds these.
set_property(GLOBAL APPEND PROPERTY PROF_INTERPOSER_SOURCES
    "${CMAKE_CURRENT_SOURCE_DIR}/interposers/sync.c")
set_property(GLOBAL APPEND PROPERTY PROF_INTERPOSED_FUNCTIONS
    pthread_mutex_lock pthread_mutex_timedlock pthread_mutex_unlock
    pthread_rwlock_rdlock pthread_rwlock_wrlock pthread_rwlock_timedrdlock
    pthread_rwlock_timedwrlock pthread_rwlock_unlock
    pthread_cond_wait pthread_cond_timedwait pthread_cond_signal pthread_cond_broadcast
    pthread_barrier_wait pthread_join pthread_timedjoin_np sem_wait sem_timedwait sem_post
    pthread_mutex_clocklock pthread_cond_clockwait)
