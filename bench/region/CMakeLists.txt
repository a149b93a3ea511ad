prof_add_benchmark(region main.c)
