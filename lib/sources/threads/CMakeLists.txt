prof_glob(sources *.c)
list(TRANSFORM sources PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
target_sources(prof PRIVATE ${sources})
target_compile_definitions(prof PRIVATE PROF_HAVE_THREADS_SOURCE)

# lib/adapters/preload builds these.
set_property(GLOBAL APPEND PROPERTY PROF_INTERPOSER_SOURCES
    "${CMAKE_CURRENT_SOURCE_DIR}/interposers/create.c")
set_property(GLOBAL APPEND PROPERTY PROF_INTERPOSED_FUNCTIONS pthread_create)
