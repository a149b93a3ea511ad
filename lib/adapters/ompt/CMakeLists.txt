prof_option(PROF_WITH_OMPT "Record OpenMP through OMPT" AUTO)
prof_feature(PROF_WITH_OMPT PROF_HAVE_OMPT "OpenMP adapter" WHEN TRUE)
if(NOT PROF_HAVE_OMPT)
    return()
endif()

prof_glob(sources *.c)
prof_add_adapter_module(ompt ${sources})
# The runtime closes its tool when it shuts down, while other threads may still be ending.
target_link_options(prof_ompt_module PRIVATE LINKER:-z,nodelete)
# The runtime has a weak definition of its own, so nothing else would pull the tool in.
prof_add_adapter_library(ompt DESCRIPTION "prof as the OMPT tool of an OpenMP program"
    SOURCES ${sources} LINK_OPTIONS -Wl,--undefined=prof_ompt_linked)
