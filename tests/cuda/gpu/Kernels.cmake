# Defines cuda_kernels, for the tests and the benchmark, if there is a CUDA compiler. CMake's own
# CUDA language would add seconds to every configure.
set(PROF_CUDA_ARCH sm_80 CACHE STRING "nvcc's -arch for the tests; later GPUs compile its PTX")
find_library(PROF_CUDART cudart_static HINTS "${PROF_CUDA_INCLUDE_DIR}/.." PATH_SUFFIXES lib64 lib)
if(TARGET cuda_kernels OR NOT PROF_NVCC OR NOT PROF_CUDART)
    return()
endif()

set(folder "${CMAKE_CURRENT_LIST_DIR}")
add_custom_command(OUTPUT kernels.o
    COMMAND "${PROF_NVCC}" -c -O2 -lineinfo -arch=${PROF_CUDA_ARCH} -Xcompiler -fPIC
        "${folder}/kernels.cu" -o kernels.o
    DEPENDS "${folder}/kernels.cu" "${folder}/kernels.h" VERBATIM)
add_library(cuda_kernels STATIC kernels.o)
set_target_properties(cuda_kernels PROPERTIES LINKER_LANGUAGE C)
target_include_directories(cuda_kernels INTERFACE "${folder}")
target_include_directories(cuda_kernels SYSTEM INTERFACE ${PROF_CUDA_INCLUDE_DIRS})
target_link_libraries(cuda_kernels INTERFACE "${PROF_CUDART}" stdc++ rt pthread ${CMAKE_DL_LIBS})
