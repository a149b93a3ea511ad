prof_add_benchmark(threads main.c)
