prof_glob(sources *.c)
add_library(prof_nvtx MODULE ${sources})
set_target_properties(prof_nvtx PROPERTIES OUTPUT_NAME prof-nvtx
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
target_compile_definitions(prof_nvtx PRIVATE _GNU_SOURCE)
target_link_libraries(prof_nvtx PRIVATE prof)
if(PROF_INSTALL)
    install(TARGETS prof_nvtx LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
endif()
