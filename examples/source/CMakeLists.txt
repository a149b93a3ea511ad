prof_add_example(source source.c)
