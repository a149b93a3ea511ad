add_library(example_pc_sampling MODULE pc_sampling.c)
set_target_properties(example_pc_sampling PROPERTIES PREFIX "" OUTPUT_NAME pc_sampling)
target_link_libraries(example_pc_sampling PRIVATE prof::prof)
