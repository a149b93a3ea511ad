# How a part of the project joins the build without a change to any shared file.

# prof_glob(<result> <pattern>...)
# Matches relative to the current folder, and again at every build.
function(prof_glob result)
    # The folder's own name is no pattern, even if it has brackets.
    string(REGEX REPLACE "([][*?])" "[\\1]" folder "${CMAKE_CURRENT_SOURCE_DIR}")
    list(TRANSFORM ARGN PREPEND "${folder}/" OUTPUT_VARIABLE patterns)
    file(GLOB files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" ${patterns})
    set(${result} ${files} PARENT_SCOPE)
endfunction()

# prof_add_parts(<folder pattern>...)
# Adds each matching folder that has a CMakeLists.txt.
function(prof_add_parts)
    foreach(pattern IN LISTS ARGN)
        prof_glob(lists "${pattern}/CMakeLists.txt")
        foreach(list IN LISTS lists)
            get_filename_component(folder "${list}" DIRECTORY)
            add_subdirectory("${folder}")
        endforeach()
    endforeach()
endfunction()

# prof_link_dependency(<target or library>... [FIND_PACKAGE <argument>...] [PKG_CONFIG <flag>...]
#                      [DEBIAN <package>...])
# Links libprof.a with something that its users must link too. profConfig.cmake passes the
# FIND_PACKAGE arguments to find_dependency(), prof.pc gets the PKG_CONFIG flags, and the .deb
# depends on the DEBIAN packages.
function(prof_link_dependency)
    cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "FIND_PACKAGE;PKG_CONFIG;DEBIAN")
    target_link_libraries(prof PRIVATE ${arg_UNPARSED_ARGUMENTS})
    set_property(GLOBAL APPEND PROPERTY PROF_PKG_CONFIG_LIBS ${arg_PKG_CONFIG})
    set_property(GLOBAL APPEND PROPERTY PROF_DEBIAN_DEPENDS ${arg_DEBIAN})
    if(arg_FIND_PACKAGE)
        list(JOIN arg_FIND_PACKAGE " " arguments)
        set_property(GLOBAL APPEND_STRING PROPERTY PROF_FIND_DEPENDENCIES
            "find_dependency(${arguments})\n")
        list(GET arg_FIND_PACKAGE 0 package)
        set(module "${PROJECT_SOURCE_DIR}/cmake/Find${package}.cmake")
        if(EXISTS "${module}")
            set_property(GLOBAL APPEND PROPERTY PROF_FIND_MODULES "${module}")
        endif()
    endif()
endfunction()

# prof_linker_flags(<result> <library file>)
# The -l flag for a library, after a -L flag if the linker would not find it alone.
function(prof_linker_flags result library)
    get_filename_component(folder "${library}" DIRECTORY)
    get_filename_component(name "${library}" NAME_WE)
    string(REGEX REPLACE "^lib" "-l" flags "${name}")
    if(NOT folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
        list(INSERT flags 0 "-L${folder}")
    endif()
    set(${result} ${flags} PARENT_SCOPE)
endfunction()

# Lets a target include lib/'s private headers, with the definitions that they expect.
function(prof_use_internals target)
    target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/lib")
    target_compile_definitions(${target} PRIVATE _GNU_SOURCE PROF_HAVE_LMDB=${PROF_HAVE_LMDB})
endfunction()
