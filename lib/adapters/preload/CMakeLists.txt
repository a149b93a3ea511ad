# The two ways to stand in for functions of the C library. Sources name their files and functions in
# these properties; see lib/sources/threads/interpose.h.
get_property(interposers GLOBAL PROPERTY PROF_INTERPOSER_SOURCES)
get_property(functions GLOBAL PROPERTY PROF_INTERPOSED_FUNCTIONS)

# What `prof run` preloads, each only when it is needed. They have a folder to themselves, which may
# go into LD_LIBRARY_PATH.
set(sync_interposers ${interposers})
list(FILTER sync_interposers INCLUDE REGEX "/causal/")
set(other_interposers ${interposers})
list(FILTER other_interposers EXCLUDE REGEX "/causal/")

add_library(prof_preload MODULE endings.c next.c session.c ${other_interposers})
prof_use_internals(prof_preload)
target_link_libraries(prof_preload PRIVATE prof)
target_link_options(prof_preload PRIVATE LINKER:-z,now)
set_target_properties(prof_preload PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/lib/prof>"
    INSTALL_RPATH_USE_LINK_PATH ON)

# The HSA runtime closes its tools when it shuts down.
prof_add_adapter_module(gpu gpu.c)
target_link_options(prof_gpu_module PRIVATE LINKER:-z,nodelete)

# Standing in for the mutexes slows each of them, so only causal profiling has it.
if(sync_interposers)
    prof_add_adapter_module(causal next.c ${sync_interposers})
    target_link_options(prof_causal_module PRIVATE LINKER:-z,now)
endif()

file(RELATIVE_PATH installed_folder
    "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}/prof")
target_compile_definitions(prof_cli PRIVATE PROF_PRELOAD_FOLDER="${installed_folder}")
add_dependencies(prof_cli prof_preload)

# The wrappers are an archive of their own, so that only those who ask get the linker flags.
add_library(prof_wrap STATIC ${interposers})
add_library(prof::wrap ALIAS prof_wrap)
set_target_properties(prof_wrap PROPERTIES EXPORT_NAME wrap)
prof_use_internals(prof_wrap)
target_compile_definitions(prof_wrap PRIVATE PROF_WRAP_AT_LINK_TIME)
target_link_libraries(prof_wrap PUBLIC prof)

# Undefined from the start, since libprof.a comes later on the command line and needs them too.
set(wrap_flags)
foreach(function IN LISTS functions)
    list(APPEND wrap_flags "-Wl,--wrap=${function},--undefined=__wrap_${function}")
endforeach()
target_link_options(prof_wrap INTERFACE ${wrap_flags})

if(PROF_INSTALL)
    install(TARGETS prof_preload LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}/prof")
    install(TARGETS prof_wrap EXPORT profTargets)
    list(JOIN wrap_flags " " wrap_flags_text)
    configure_file(prof-wrap.pc.in prof-wrap.pc @ONLY)
    install(FILES "${CMAKE_CURRENT_BINARY_DIR}/prof-wrap.pc"
        DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endif()
