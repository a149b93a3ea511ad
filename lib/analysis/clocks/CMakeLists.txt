prof_glob(sources *.c)
target_sources(prof_analysis PRIVATE ${sources})
