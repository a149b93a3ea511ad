function(skip_cuda_test name reason)
    prof_add_test(${name} COMMAND sh -c "echo '[SKIP] ${name}: ${reason}' && exit 77")
endfunction()

if(NOT PROF_HAVE_CUDA)
    skip_cuda_test(cuda "built without the CUDA source")
    return()
endif()

add_library(cuda_test_support STATIC support/recorded.c)
prof_use_internals(cuda_test_support)
target_link_libraries(cuda_test_support PUBLIC prof_test_support)
target_include_directories(cuda_test_support SYSTEM PUBLIC ${PROF_CUDA_INCLUDE_DIRS})

prof_add_test_suite(cuda SOURCES unavailable.c nvtx.c LIBRARIES cuda_test_support
    DEFINITIONS NVTX_LIBRARY="$<TARGET_FILE:prof_nvtx>" DEPENDS prof_nvtx)

# The test links the simulated device as libcuda, and finds it again under CUPTI's name.
add_library(cuda_simulated SHARED simulated/device.c)
target_include_directories(cuda_simulated SYSTEM PRIVATE ${PROF_CUDA_INCLUDE_DIRS})
target_link_libraries(cuda_simulated PRIVATE pthread ${CMAKE_DL_LIBS})
set(folder "${CMAKE_CURRENT_BINARY_DIR}/simulated")
set_target_properties(cuda_simulated PROPERTIES OUTPUT_NAME cuda SOVERSION 1
    LIBRARY_OUTPUT_DIRECTORY "${folder}")
add_custom_command(TARGET cuda_simulated POST_BUILD COMMAND "${CMAKE_COMMAND}" -E create_symlink
    libcuda.so.1 "${folder}/libcupti.so.${PROF_CUDA_MAJOR}" VERBATIM)
add_library(nvml_simulated SHARED simulated/nvml_library.c)
set_target_properties(nvml_simulated PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1
    LIBRARY_OUTPUT_DIRECTORY "${folder}")
prof_add_test_suite(cuda_simulated
    SOURCES simulated/work.c simulated/translation.c simulated/lifecycle.c simulated/nvml.c
    LIBRARIES cuda_test_support cuda_simulated DEPENDS nvml_simulated LABELS concurrent
    ENVIRONMENT "LD_LIBRARY_PATH=${folder}")

foreach(program cuda_program cuda_annotating_program)
    add_executable(${program} simulated/program.c)
    target_include_directories(${program} SYSTEM PRIVATE ${PROF_CUDA_INCLUDE_DIRS})
    target_link_libraries(${program} PRIVATE cuda_simulated ${CMAKE_DL_LIBS})
endforeach()
target_compile_definitions(cuda_annotating_program PRIVATE ANNOTATES)
target_link_libraries(cuda_annotating_program PRIVATE prof)
prof_add_test(cuda_injection COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/simulated/injection.sh"
    $<TARGET_FILE:prof_cli> $<TARGET_FILE:cuda_program> $<TARGET_FILE:cuda_annotating_program>
    ENVIRONMENT "LD_LIBRARY_PATH=${folder}" "CC=${CMAKE_C_COMPILER}"
        "SANITIZE=${PROF_SANITIZE_FLAG}")

# What gpu/run.sh runs. They skip on a machine without a GPU.
include(gpu/Kernels.cmake)
if(TARGET cuda_kernels)
    prof_glob(sources gpu/*.c)
    prof_add_test_suite(cuda_gpu SOURCES ${sources} LIBRARIES cuda_test_support cuda_kernels
        ENVIRONMENT CRITERION_JOBS=1)
else()
    skip_cuda_test(cuda_gpu "there is no nvcc")
endif()
prof_add_test(cuda_pytorch COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/gpu/pytorch.sh"
    $<TARGET_FILE:prof_cli>)
