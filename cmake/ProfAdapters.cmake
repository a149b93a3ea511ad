# The two forms in which an adapter reaches its users.

# prof_add_adapter_module(<name> <source>...)
# Makes and installs lib/prof/libprof-<name>.so, for a runtime to open or the loader to preload.
# `prof run` looks for it there. The target is prof_<name>_module.
function(prof_add_adapter_module name)
    set(target prof_${name}_module)
    add_library(${target} MODULE ${ARGN})
    # The generator expression keeps multi-config generators from adding a folder.
    set_target_properties(${target} PROPERTIES OUTPUT_NAME prof-${name}
        LIBRARY_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/lib/prof>"
        INSTALL_RPATH_USE_LINK_PATH ON)
    prof_use_internals(${target})
    target_link_libraries(${target} PRIVATE prof)
    add_dependencies(prof_cli ${target})
    if(PROF_INSTALL)
        install(TARGETS ${target} LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}/prof")
    endif()
endfunction()

# prof_add_adapter_library(<name> SOURCES <source>... <argument of prof_publish_library>...)
function(prof_add_adapter_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "DESCRIPTION"
        "SOURCES;CFLAGS;LINK_OPTIONS;PKG_CONFIG;FIND_PACKAGE")
    if(arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "prof_add_adapter_library(${name}): unknown ${arg_UNPARSED_ARGUMENTS}")
    endif()
    add_library(prof_${name} STATIC ${arg_SOURCES})
    prof_use_internals(prof_${name})
    set_property(GLOBAL APPEND PROPERTY PROF_ADAPTER_LIBRARIES prof_${name})
    prof_publish_library(${name} DESCRIPTION "${arg_DESCRIPTION}" CFLAGS ${arg_CFLAGS}
        LINK_OPTIONS ${arg_LINK_OPTIONS} PKG_CONFIG ${arg_PKG_CONFIG}
        FIND_PACKAGE ${arg_FIND_PACKAGE})
endfunction()

# prof_publish_library(<name> DESCRIPTION <text> [CFLAGS <flag>...] [LINK_OPTIONS <flag>...]
#                      [PKG_CONFIG <flag>...] [FIND_PACKAGE <argument>...])
# Installs libprof_<name>.a, which brings libprof.a with it, and prof-<name>.pc. The target is
# prof_<name> here, and prof::<name> for users, who may ask for <name> as a component.
#   CFLAGS, PKG_CONFIG  further compiler and linker flags of the .pc file
#   LINK_OPTIONS        for whatever links the library, through CMake or pkg-config
#   FIND_PACKAGE        what find_package(prof) looks for when the component is asked for
function(prof_publish_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "DESCRIPTION"
        "CFLAGS;LINK_OPTIONS;PKG_CONFIG;FIND_PACKAGE")
    set(target prof_${name})
    add_library(prof::${name} ALIAS ${target})
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
    target_link_libraries(${target} PUBLIC prof)
    target_link_options(${target} INTERFACE ${arg_LINK_OPTIONS})
    if(NOT PROF_INSTALL)
        return()
    endif()

    install(TARGETS ${target} EXPORT profTargets)
    list(JOIN arg_FIND_PACKAGE " " arguments)
    set_property(GLOBAL APPEND_STRING PROPERTY PROF_COMPONENT_DEPENDENCIES
        "prof_find_component(${name} ${arguments})\n")

    list(JOIN arg_CFLAGS " " cflags)
    set(libs ${arg_LINK_OPTIONS} -l${target} ${arg_PKG_CONFIG})
    list(JOIN libs " " libs)
    prof_pkg_config_folders()
    configure_file("${PROJECT_SOURCE_DIR}/cmake/prof-adapter.pc.in" prof-${name}.pc @ONLY)
    install(FILES "${CMAKE_CURRENT_BINARY_DIR}/prof-${name}.pc"
        DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endfunction()

# Sets PROF_PKG_CONFIG_PREFIX, _LIBDIR and _INCLUDEDIR, as relative paths, for a .pc file.
function(prof_pkg_config_folders)
    file(RELATIVE_PATH prefix "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")
    string(REGEX REPLACE "/$" "" prefix "${prefix}")
    set(PROF_PKG_CONFIG_PREFIX "${prefix}" PARENT_SCOPE)
    foreach(folder LIBDIR INCLUDEDIR)
        file(RELATIVE_PATH path "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_${folder}}")
        set(PROF_PKG_CONFIG_${folder} "${path}" PARENT_SCOPE)
    endforeach()
endfunction()
