# Keeps a build for another processor from taking this machine's libraries and compilers. It sets
# PROF_IS_FOREIGN, and leaves alone what a toolchain file or the user has chosen.

# A cross compiler may be given as a mere CC, which CMake takes for a native one.
execute_process(COMMAND "${CMAKE_C_COMPILER}" -dumpmachine OUTPUT_VARIABLE prof_triple ERROR_QUIET)
if(NOT CMAKE_CROSSCOMPILING AND prof_triple MATCHES "^(x86_64|aarch64)-")
    set(CMAKE_SYSTEM_PROCESSOR ${CMAKE_MATCH_1})
endif()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL CMAKE_HOST_SYSTEM_PROCESSOR)
    return()
endif()
set(PROF_IS_FOREIGN ON)
set(CMAKE_CROSSCOMPILING ON)

if(NOT CMAKE_SYSROOT AND NOT CMAKE_FIND_ROOT_PATH)
    execute_process(COMMAND "${CMAKE_C_COMPILER}" -print-file-name=libc.so
        OUTPUT_VARIABLE prof_libc OUTPUT_STRIP_TRAILING_WHITESPACE)
    get_filename_component(CMAKE_FIND_ROOT_PATH "${prof_libc}/../.." ABSOLUTE)
endif()
# A prefix that the user names is meant for the target.
list(APPEND CMAKE_FIND_ROOT_PATH ${CMAKE_PREFIX_PATH} ${LMDB_ROOT} ${Criterion_ROOT}
    ${CUDAToolkit_ROOT})
foreach(kind LIBRARY INCLUDE PACKAGE)
    if(NOT DEFINED CMAKE_FIND_ROOT_PATH_MODE_${kind})
        set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
    endif()
endforeach()

if(NOT DEFINED ENV{PKG_CONFIG_LIBDIR})
    set(prof_folders)
    foreach(root IN LISTS CMAKE_SYSROOT CMAKE_FIND_ROOT_PATH)
        foreach(folder lib lib64 lib/${CMAKE_LIBRARY_ARCHITECTURE})
            list(APPEND prof_folders "${root}/${folder}/pkgconfig" "${root}/usr/${folder}/pkgconfig")
        endforeach()
    endforeach()
    list(JOIN prof_folders ":" prof_folders)
    set(ENV{PKG_CONFIG_LIBDIR} "${prof_folders}")
    set(ENV{PKG_CONFIG_PATH} "")
    set(ENV{PKG_CONFIG_SYSROOT_DIR} "${CMAKE_SYSROOT}")
endif()

# The compilers and MPI wrappers on the PATH are this machine's, so each has to be named.
if(NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
    set(CMAKE_CXX_COMPILER NOTFOUND)
endif()
if(NOT CMAKE_Fortran_COMPILER AND NOT DEFINED ENV{FC})
    set(CMAKE_Fortran_COMPILER NOTFOUND)
endif()
if(NOT MPI_C_COMPILER)
    set(MPI_SKIP_COMPILER_WRAPPER ON)
endif()
set(PROF_SECOND_MPI_C_COMPILER OFF CACHE STRING "The mpicc of a second MPI (OFF or a path)")
