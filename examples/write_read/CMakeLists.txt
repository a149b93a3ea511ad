prof_add_example(write_read write_read.c)
