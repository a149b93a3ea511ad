# check.sh copies the sources in, from the examples.
cmake_minimum_required(VERSION 3.16)
project(components C CXX)

find_package(prof 0.1 REQUIRED COMPONENTS analysis roctx OPTIONAL_COMPONENTS ompt imaginary)
if(prof_imaginary_FOUND)
    message(FATAL_ERROR "A component was found that does not exist.")
endif()

add_executable(sorting sorting.cpp)
set_target_properties(sorting PROPERTIES CXX_STANDARD 11)
target_link_libraries(sorting PRIVATE prof::prof)

add_executable(slowest slowest.c)
target_link_libraries(slowest PRIVATE prof::analysis)

add_executable(roctx roctx.c)
target_link_libraries(roctx PRIVATE prof::roctx)

if(prof_ompt_FOUND AND LIBOMP)
    add_executable(openmp openmp.c)
    target_compile_options(openmp PRIVATE -fopenmp)
    target_link_libraries(openmp PRIVATE prof::ompt "${LIBOMP}")
endif()
