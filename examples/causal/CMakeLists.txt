prof_add_example(causal causal.c)
target_link_libraries(example_causal PRIVATE prof::wrap)
