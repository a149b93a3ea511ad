prof_add_example(callback_tool callback_tool.c)
