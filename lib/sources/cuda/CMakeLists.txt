# NVML's few declarations are our own, so its provider needs nothing to build.
target_sources(prof PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}/nvml/provider.c"
    "${CMAKE_CURRENT_SOURCE_DIR}/nvml/library.c")
target_compile_definitions(prof PRIVATE PROF_HAVE_NVML_PROVIDER)

prof_option(PROF_WITH_CUDA "Trace NVIDIA GPUs through CUPTI" AUTO)
if(PROF_WITH_CUDA)
    find_program(PROF_NVCC nvcc HINTS "${CUDAToolkit_ROOT}" ENV CUDA_HOME ENV CUDA_PATH
        PATHS /usr/local/cuda PATH_SUFFIXES bin)
    set(toolkits ${CUDAToolkit_ROOT} $ENV{CUDA_HOME} $ENV{CUDA_PATH})
    if(PROF_NVCC)
        get_filename_component(nvcc "${PROF_NVCC}" REALPATH)
        get_filename_component(toolkit "${nvcc}/../.." ABSOLUTE)
        list(APPEND toolkits "${toolkit}")
    endif()
    set(target_folder targets/${CMAKE_SYSTEM_PROCESSOR}-linux)
    find_path(PROF_CUDA_INCLUDE_DIR cuda.h HINTS ${toolkits}
        PATH_SUFFIXES include ${target_folder}/include)
    # The range profiler came with CUDA 12.6.
    find_path(PROF_CUPTI_INCLUDE_DIR cupti_range_profiler.h HINTS ${toolkits}
        PATH_SUFFIXES include extras/CUPTI/include ${target_folder}/include)
endif()
prof_feature(PROF_WITH_CUDA PROF_HAVE_CUDA "CUDA source"
    WHEN PROF_CUDA_INCLUDE_DIR AND PROF_CUPTI_INCLUDE_DIR
    NEEDS "the headers of CUDA and CUPTI 12.6 or later")
if(NOT PROF_HAVE_CUDA)
    return()
endif()

file(STRINGS "${PROF_CUDA_INCLUDE_DIR}/cuda.h" version REGEX "^#define CUDA_VERSION ")
string(REGEX MATCH "[0-9]+" version "${version}")
math(EXPR major "${version} / 1000")
set(PROF_CUDA_MAJOR ${major} CACHE INTERNAL "")
get_filename_component(cupti_folder "${PROF_CUPTI_INCLUDE_DIR}" DIRECTORY)

# cupti_profiler_host.h is C, but for an #include <string> that it does not use.
set(for_c "${CMAKE_CURRENT_BINARY_DIR}/for_c")
if(NOT EXISTS "${for_c}/string")
    file(WRITE "${for_c}/string" "")
endif()
set(PROF_CUDA_INCLUDE_DIRS "${PROF_CUDA_INCLUDE_DIR}" "${PROF_CUPTI_INCLUDE_DIR}" "${for_c}"
    CACHE INTERNAL "")

prof_glob(sources *.c activity/*.c calls/*.c counters/*.c pc/*.c)
add_library(prof_cuda OBJECT ${sources})
prof_use_internals(prof_cuda)
target_include_directories(prof_cuda PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_include_directories(prof_cuda SYSTEM PRIVATE ${PROF_CUDA_INCLUDE_DIRS})
target_compile_definitions(prof_cuda PRIVATE PROF_CUPTI_NAME="libcupti.so.${major}"
    PROF_CUPTI_FOLDER="${cupti_folder}")
target_sources(prof PRIVATE $<TARGET_OBJECTS:prof_cuda>)
target_compile_definitions(prof PRIVATE PROF_HAVE_CUDA_SOURCE)
