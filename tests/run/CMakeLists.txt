add_executable(run_plain programs/subject.c)
target_link_libraries(run_plain PRIVATE pthread)
add_executable(run_linked programs/subject.c)
target_compile_definitions(run_linked PRIVATE LINKS_PROF)
target_link_libraries(run_linked PRIVATE prof::wrap)
add_executable(run_client programs/client.c)
target_link_libraries(run_client PRIVATE prof)
add_executable(run_guest programs/guest.c)
target_link_libraries(run_guest PRIVATE pthread ${CMAKE_DL_LIBS})
add_executable(run_annotating_guest programs/guest.c)
target_compile_definitions(run_annotating_guest PRIVATE ANNOTATES)
target_link_libraries(run_annotating_guest PRIVATE prof)
add_executable(run_without_perf programs/without_perf.c)
add_executable(run_has_perf programs/has_perf.c)
foreach(program client guest annotating_guest has_perf)
    target_compile_definitions(run_${program} PRIVATE _GNU_SOURCE)
endforeach()

# add_cases(<script> <label> <case>...)
function(add_cases script label)
    foreach(case IN LISTS ARGN)
        prof_add_test(run.${case} LABELS ${label}
            COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/${script}" ${case} "${PROJECT_SOURCE_DIR}"
                "${PROJECT_BINARY_DIR}"
            ENVIRONMENT "CC=${CMAKE_C_COMPILER}" "CMAKE=${CMAKE_COMMAND}"
                "SANITIZE=${PROF_SANITIZE_FLAG}" "HAVE_ELFUTILS=${PROF_HAVE_ELFUTILS}")
    endforeach()
endfunction()

add_cases(check.sh run usage doctor endings bash_script installed unprivileged little_locked_memory
    arguments short_commands other_node launcher_names)
# The recorder samples in these.
add_cases(check.sh concurrent children linked static without_perf attach overwritten)
# Installing writes a manifest into the build folder.
set_tests_properties(run.installed PROPERTIES RESOURCE_LOCK package)

add_cases(recorder.sh concurrent kills killed_ranks killed_from_outside recorder_dies recorder_stops
    deleted_store outliving_child threads names family pid_namespace own_settings few_threads
    few_descriptors)
add_cases(recorder.sh run vfork changed_user)

add_cases(counters.sh run counters_of_children counters_of_attached counters_of_devices
    counters_beside_session counters_missing)

add_cases(guest.sh run shells privileges make python node sanitized mpi)
if(PROF_SANITIZE_FLAG)
    prof_skip_test(run.habits "a sanitizer's own runtime does not survive them")
else()
    add_cases(guest.sh run habits inheritance)
endif()

foreach(case delivery deaths stops groups terminal)
    prof_add_test(run.${case} LABELS run COMMAND python3 "${CMAKE_CURRENT_SOURCE_DIR}/signals.py"
        ${case} $<TARGET_FILE:prof_cli> $<TARGET_FILE:run_guest>)
endforeach()
