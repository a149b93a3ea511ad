prof_add_benchmark(symbols main.c)
target_compile_definitions(bench-symbols PRIVATE PROF_COMMAND="$<TARGET_FILE:prof_cli>"
    WORKLOAD="${CMAKE_CURRENT_SOURCE_DIR}/workload.cpp")
add_dependencies(bench-symbols prof_cli)
