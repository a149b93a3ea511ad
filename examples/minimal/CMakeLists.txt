prof_add_example(minimal minimal.c)
