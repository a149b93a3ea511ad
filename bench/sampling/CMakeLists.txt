prof_add_benchmark(sampling main.c)
target_compile_definitions(bench-sampling PRIVATE PROF_COMMAND="$<TARGET_FILE:prof_cli>")
target_compile_options(bench-sampling PRIVATE -fomit-frame-pointer)
add_dependencies(bench-sampling prof_cli)
