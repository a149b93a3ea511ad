prof_add_example(plugin_host host.c)

add_library(example_plugin MODULE plugin.c)
set_target_properties(example_plugin PROPERTIES PREFIX "" OUTPUT_NAME count_regions)
target_link_libraries(example_plugin PRIVATE prof::prof)
