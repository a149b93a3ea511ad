prof_add_example(slowest slowest.c)
target_link_libraries(example_slowest PRIVATE prof::analysis)

add_library(example_hot_functions MODULE hot_functions.c)
set_target_properties(example_hot_functions PROPERTIES PREFIX "" OUTPUT_NAME hot_functions)
target_link_libraries(example_hot_functions PRIVATE prof::analysis)
