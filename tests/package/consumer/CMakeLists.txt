cmake_minimum_required(VERSION 3.16)
project(consumer C)

if(PROF_GIT_URL)
    include(FetchContent)
    FetchContent_Declare(prof GIT_REPOSITORY "${PROF_GIT_URL}" GIT_TAG ${PROF_GIT_TAG})
    FetchContent_MakeAvailable(prof)
else()
    find_package(prof 0.1 REQUIRED)
endif()

add_executable(consumer main.c work.c)
target_link_libraries(consumer PRIVATE prof::prof)

# The program and its library each have a copy of libprof.a.
add_library(work SHARED work.c)
target_link_libraries(work PRIVATE prof::prof)
add_executable(consumer_of_library main.c)
target_link_libraries(consumer_of_library PRIVATE prof::prof work)
