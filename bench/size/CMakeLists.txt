prof_add_benchmark(size main.c)
