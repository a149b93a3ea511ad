if(PROF_HAVE_CUDA)
    include("${PROJECT_SOURCE_DIR}/tests/cuda/gpu/Kernels.cmake")
endif()
if(NOT TARGET cuda_kernels)
    prof_summarize("Benchmark: cuda" "off (needs the CUDA source and nvcc)")
    return()
endif()

prof_glob(sources *.c)
prof_add_benchmark(cuda ${sources})
# The bare client opens CUPTI as the library does, so that both get the same one.
prof_use_internals(bench-cuda)
target_link_libraries(bench-cuda PRIVATE cuda_kernels)
target_compile_definitions(bench-cuda PRIVATE PROF_COMMAND="$<TARGET_FILE:prof_cli>"
    BENCH_TRAINING_SCRIPT="${PROJECT_SOURCE_DIR}/tests/cuda/gpu/train.py")
add_dependencies(bench-cuda prof_cli)
