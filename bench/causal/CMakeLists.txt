prof_add_benchmark(causal main.c workload.c)
prof_use_internals(bench-causal)
target_link_libraries(bench-causal PRIVATE prof_analysis prof::wrap)
