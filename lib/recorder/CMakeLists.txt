# The recorder is part of the command.
prof_glob(sources *.c)
if(PROF_HAVE_SAMPLING)
    list(REMOVE_ITEM sources samples_absent.c)
else()
    list(REMOVE_ITEM sources samples.c)
endif()
list(TRANSFORM sources PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
target_sources(prof_cli PRIVATE ${sources})

prof_add_adapter_module(relay relay/relay.c)
prof_use_internals(prof_relay_module)
target_link_options(prof_relay_module PRIVATE LINKER:-z,initfirst LINKER:--as-needed)
