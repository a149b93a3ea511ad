prof_option(PROF_WITH_ROCTX "Build the ROCTx library" AUTO)
prof_feature(PROF_WITH_ROCTX PROF_HAVE_ROCTX "ROCTx library" WHEN TRUE)
if(NOT PROF_HAVE_ROCTX)
    return()
endif()

prof_glob(sources *.c)
prof_add_adapter_module(roctx ${sources})
prof_add_adapter_library(roctx DESCRIPTION "The ROCTx API, recorded by prof" SOURCES ${sources}
    CFLAGS [[-I${includedir}/prof/roctx]])
target_include_directories(prof_roctx INTERFACE
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/prof/roctx>"
    "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/prof/roctx>")
