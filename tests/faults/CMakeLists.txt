# Each test inflicts a fault on a victim, a program of victims/ that it starts and steers.

add_library(faults_victim_parts OBJECT victims/main.c victims/children.c victims/lanes.c
    victims/late_calls.c victims/short_threads.c victims/store_user.c)
target_compile_definitions(faults_victim_parts PUBLIC _GNU_SOURCE)
target_link_libraries(faults_victim_parts PUBLIC prof pthread)

add_executable(faults_victim)
add_executable(faults_victim_on_bad_filesystem victims/bad_filesystem.c)
add_executable(faults_victim_with_bad_allocator victims/bad_allocator.c)
add_executable(faults_victim_on_traced_disk victims/traced_disk.c)
set(victims victim victim_on_bad_filesystem victim_with_bad_allocator victim_on_traced_disk)
foreach(victim IN LISTS victims)
    target_link_libraries(faults_${victim} PRIVATE faults_victim_parts)
endforeach()
foreach(function malloc calloc realloc strdup strndup aligned_alloc mmap pthread_create)
    target_link_options(faults_victim_with_bad_allocator PRIVATE "LINKER:--wrap=${function}")
endforeach()

add_executable(faults_careless_host victims/careless_host.c)
target_compile_definitions(faults_careless_host PRIVATE _GNU_SOURCE)
target_link_libraries(faults_careless_host PRIVATE prof)

# A library with and without a copy of the archive, and programs with and without one to load it.
add_library(faults_linked_library MODULE victims/library.c)
target_link_libraries(faults_linked_library PRIVATE prof)
add_library(faults_bare_library MODULE victims/library.c)
target_include_directories(faults_bare_library PRIVATE "${PROJECT_SOURCE_DIR}/include")

set(loaders plain_loader recording_loader exporting_loader)
foreach(loader IN LISTS loaders)
    add_executable(faults_${loader} victims/loader.c)
    target_include_directories(faults_${loader} PRIVATE "${PROJECT_SOURCE_DIR}/include")
    target_link_libraries(faults_${loader} PRIVATE pthread ${CMAKE_DL_LIBS})
    if(NOT loader STREQUAL "plain_loader")
        target_compile_definitions(faults_${loader} PRIVATE LOADER_RECORDS)
        target_link_libraries(faults_${loader} PRIVATE prof)
    endif()
endforeach()
set_target_properties(faults_exporting_loader PROPERTIES ENABLE_EXPORTS ON)

# The tests know each program's path by its name in capitals.
add_library(faults_harness STATIC job.c ledger.c salvage.c stacks.c)
target_link_libraries(faults_harness PUBLIC prof_test_support)
foreach(program IN LISTS victims loaders ITEMS careless_host linked_library bare_library)
    string(TOUPPER ${program} macro)
    target_compile_definitions(faults_harness PUBLIC ${macro}="$<TARGET_FILE:faults_${program}>")
    add_dependencies(faults_harness faults_${program})
endforeach()
prof_optimize_in_quick_build(faults_harness faults_victim_parts)

if(PROF_SANITIZE_FLAG)
    set(sanitized ON)
endif()
if(PROF_SANITIZE_FLAG MATCHES "thread")
    set(thread_sanitized ON)
endif()
target_compile_definitions(faults_harness PUBLIC SANITIZED=$<BOOL:${sanitized}>
    THREAD_SANITIZED=$<BOOL:${thread_sanitized}>)

prof_add_test_suite(faults LIBRARIES faults_harness
    SOURCES budget.c careless_host.c crash_safe.c damage.c disk.c forks.c hangs.c kills.c limits.c
        memory.c network.c summary.c unload.c wrong_paths.c)
set_tests_properties(faults PROPERTIES COST 1000)
prof_add_test_suite(faults_durability LIBRARIES faults_harness
    SOURCES deletion.c disk_image.c failed_syncs.c power_cuts.c)
prof_add_test_suite(faults_concurrent LIBRARIES faults_harness LABELS concurrent
    SOURCES shutdown.c stuck_disk.c threads.c)
