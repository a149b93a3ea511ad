# prof_add_example(<name> <source>...)
# Makes the program <name>, as the target example_<name>.
function(prof_add_example name)
    add_executable(example_${name} ${ARGN})
    set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
    target_link_libraries(example_${name} PRIVATE prof::prof)
endfunction()

prof_add_parts(*)
