# Programs and libraries that the tests run or load. Each gives its path to the suite as a macro.
set(companions)
set(definitions)
macro(add_companion macro_name target)
    set_target_properties(${target} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}"
        LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
    list(APPEND companions ${target})
    list(APPEND definitions "${macro_name}=\"$<TARGET_FILE:${target}>\"")
endmacro()

foreach(name counting exiting host)
    string(TOUPPER ${name} upper)
    add_executable(api_${name} programs/${name}.c)
    target_link_libraries(api_${name} PRIVATE prof)
    add_companion(${upper}_PROGRAM api_${name})
endforeach()

# It must not link prof.
add_executable(api_loader programs/loader.c)
target_include_directories(api_loader PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(api_loader PRIVATE ${CMAKE_DL_LIBS})
add_companion(LOADER_PROGRAM api_loader)

foreach(name first second)
    string(TOUPPER ${name} upper)
    add_library(api_${name}_library MODULE programs/library.c)
    target_link_libraries(api_${name}_library PRIVATE prof)
    add_companion(${upper}_LIBRARY api_${name}_library)
endforeach()

foreach(name high low)
    string(TOUPPER ${name} upper)
    add_library(api_${name}_plugin MODULE programs/plugin.c)
    target_link_libraries(api_${name}_plugin PRIVATE prof)
    add_companion(${upper}_PLUGIN api_${name}_plugin)
endforeach()
target_compile_definitions(api_high_plugin PRIVATE NAME="high" PRIORITY=1)
target_compile_definitions(api_low_plugin PRIVATE NAME="low" "PRIORITY=(-1)")

set(libraries ${CMAKE_DL_LIBS})
if(PROF_HAVE_LMDB)
    find_package(LMDB REQUIRED QUIET)
    list(APPEND libraries LMDB::LMDB)
endif()
if(PROF_SANITIZE_FLAG MATCHES "thread")
    list(APPEND definitions TESTS_UNDER_TSAN)
endif()

prof_glob(sources *.c helpers/*.c)
prof_add_test_suite(api SOURCES ${sources} LIBRARIES ${libraries} DEFINITIONS ${definitions}
    DEPENDS ${companions} LABELS concurrent)
