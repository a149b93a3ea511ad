set(with_samples samples.c places.c)
set(without_samples samples_absent.c)
prof_glob(sources *.c)
list(REMOVE_ITEM sources ${with_samples} ${without_samples})
foreach(list sources with_samples without_samples)
    list(TRANSFORM ${list} PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
endforeach()

# Functions and lines need the sampler and elfutils, whose folder is configured after this one.
set(definitions "$<TARGET_PROPERTY:prof,COMPILE_DEFINITIONS>")
set(has_sampler "$<IN_LIST:PROF_HAVE_SAMPLING_SOURCE,${definitions}>")
set(has_elfutils "$<IN_LIST:PROF_HAVE_ELFUTILS=1,${definitions}>")
set(has_both "$<AND:${has_sampler},${has_elfutils}>")
foreach(source IN LISTS with_samples)
    list(APPEND sources "$<${has_both}:${source}>")
endforeach()
target_sources(prof PRIVATE ${sources} "$<$<NOT:${has_both}>:${without_samples}>")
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
