# Checks on what the code is made of, as opposed to what it does.
foreach(compiler gcc clang)
    foreach(check headers disabled)
        prof_add_test(compile.${check}.${compiler} LABELS compile
            COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/${check}.sh" ${compiler} "${PROJECT_SOURCE_DIR}")
    endforeach()
endforeach()

prof_add_test(compile.layers LABELS compile
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/layers.sh" "${PROJECT_SOURCE_DIR}")
set(objects "$<TARGET_OBJECTS:prof>;$<TARGET_OBJECTS:prof_analysis>;$<TARGET_OBJECTS:prof_cli>")
set(object_list "${CMAKE_CURRENT_BINARY_DIR}/objects-$<CONFIG>.txt")
file(GENERATE OUTPUT "${object_list}" CONTENT "$<JOIN:${objects},\n>\n")
prof_add_test(compile.calls LABELS compile
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/calls.sh" "${PROJECT_SOURCE_DIR}" "${object_list}"
    ENVIRONMENT "CC=${CMAKE_C_COMPILER}")
get_property(adapters GLOBAL PROPERTY PROF_ADAPTER_LIBRARIES)
list(TRANSFORM adapters REPLACE ".+" "$<TARGET_FILE:\\0>")
prof_add_test(compile.symbols LABELS compile
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/symbols.sh" "${PROJECT_SOURCE_DIR}"
        "${PROJECT_BINARY_DIR}/lib/libprof.a" "${PROJECT_BINARY_DIR}/lib/libprof_analysis.a"
        ${adapters}
    ENVIRONMENT "SANITIZE=${PROF_SANITIZE_FLAG}")

# Also gives clang-tidy the flags for these files.
add_library(compile_annotations OBJECT annotations.c)
target_link_libraries(compile_annotations PRIVATE prof::prof)
if(CMAKE_CXX_COMPILER)
    target_sources(compile_annotations PRIVATE objects.cpp)
endif()
