prof_add_benchmark(no-session main.c disassembly.c)
