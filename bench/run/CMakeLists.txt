prof_add_benchmark(run main.c)
target_compile_definitions(bench-run PRIVATE PROF_COMMAND="$<TARGET_FILE:prof_cli>")
add_dependencies(bench-run prof_cli)
