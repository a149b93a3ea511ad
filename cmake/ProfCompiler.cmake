# Compiler settings for every target of this project. None reaches a project that includes it,
# except what it takes to link a sanitized libprof.a.

get_property(prof_is_multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
if(NOT CMAKE_BUILD_TYPE AND NOT prof_is_multi_config)
    if(PROF_IS_TOP_LEVEL)
        set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "The type of build" FORCE)
    else()
        # An unoptimized profiler distorts what it measures.
        add_compile_options(-O2)
    endif()
endif()

# The build type Quick is for runs under a sanitizer, where optimizing takes three times as long as
# the rest of compiling. It optimizes only what the tests spend their time in.
foreach(language C CXX Fortran)
    set(CMAKE_${language}_FLAGS_QUICK -g1)
endforeach()
function(prof_optimize_in_quick_build)
    foreach(target IN LISTS ARGN)
        target_compile_options(${target} BEFORE PRIVATE $<$<CONFIG:Quick>:-O1>)
    endforeach()
endfunction()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_CXX_STANDARD 17)
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra>")
if(PROF_WERROR)
    add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Werror>")
endif()

string(TOLOWER "${PROF_SANITIZE}" prof_sanitizers)
string(REGEX MATCHALL "[^,; ]+" prof_sanitizers "${prof_sanitizers}")
if(NOT prof_sanitizers)
    set(prof_sanitizers)
endif()

set(PROF_SANITIZE_FLAG)
if(prof_sanitizers)
    list(JOIN prof_sanitizers "," prof_sanitizers)
    set(PROF_SANITIZE_FLAG -fsanitize=${prof_sanitizers})
    set(prof_flags ${PROF_SANITIZE_FLAG} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${prof_flags}>")
    add_link_options(${PROF_SANITIZE_FLAG})
    prof_summarize("Sanitizers" "${prof_sanitizers}")
endif()

if(CMAKE_BUILD_TYPE)
    prof_summarize("Build type" "${CMAKE_BUILD_TYPE}")
endif()
