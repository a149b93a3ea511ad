# What the GPU sources share. A program links it only through one of them.
prof_glob(sources *.c)
list(TRANSFORM sources PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
target_sources(prof PRIVATE ${sources})
