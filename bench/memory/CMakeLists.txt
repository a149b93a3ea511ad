prof_add_benchmark(memory main.c)
