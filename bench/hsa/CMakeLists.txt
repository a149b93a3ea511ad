include("${PROJECT_SOURCE_DIR}/tests/hsa/Rig.cmake")
if(NOT PROF_HAVE_HSA_RIG OR NOT CMAKE_CXX_COMPILER)
    return()
endif()

add_library(bench_hsa_bare MODULE bare_intercept.cpp)
target_include_directories(bench_hsa_bare SYSTEM PRIVATE ${PROF_HSA_INCLUDE})

# The same program twice, since linking prof is enough to have the runtime hooked.
foreach(program plain traced)
    add_executable(bench_hsa_${program} workload.c ../support/check.c ../support/team.c)
    target_include_directories(bench_hsa_${program} PRIVATE "${PROJECT_SOURCE_DIR}/bench")
    target_link_libraries(bench_hsa_${program} PRIVATE hsa_host ${CMAKE_DL_LIBS})
endforeach()
target_sources(bench_hsa_plain PRIVATE without_prof.c)
target_include_directories(bench_hsa_plain PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_sources(bench_hsa_traced PRIVATE with_prof.c)
target_link_libraries(bench_hsa_traced PRIVATE prof)

prof_add_benchmark(hsa main.c)
target_compile_definitions(bench-hsa PRIVATE DEVICE_FOLDER="${PROF_HSA_RIG_DIR}/device"
    PLAIN_PROGRAM="$<TARGET_FILE:bench_hsa_plain>" TRACED_PROGRAM="$<TARGET_FILE:bench_hsa_traced>"
    BARE_INTERCEPT="$<TARGET_FILE:bench_hsa_bare>"
    LATER_RUNTIME_PATH="$<TARGET_FILE:hsa_later_runtime>")
target_include_directories(bench-hsa PRIVATE "${PROJECT_SOURCE_DIR}/tests/hsa")
add_dependencies(bench-hsa bench_hsa_plain bench_hsa_traced bench_hsa_bare)
