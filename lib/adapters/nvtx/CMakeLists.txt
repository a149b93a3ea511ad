# `prof run` looks for it beside the library that it preloads.
prof_glob(sources *.c)
add_library(prof_nvtx MODULE ${sources})
set_target_properties(prof_nvtx PROPERTIES OUTPUT_NAME prof-nvtx
    LIBRARY_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/lib/prof>" INSTALL_RPATH_USE_LINK_PATH ON)
prof_use_internals(prof_nvtx)
target_link_libraries(prof_nvtx PRIVATE prof)
if(PROF_INSTALL)
    install(TARGETS prof_nvtx LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}/prof")
endif()
add_dependencies(prof_cli prof_nvtx)
