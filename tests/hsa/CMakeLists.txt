include(Rig.cmake)
if(NOT PROF_HAVE_HSA_RIG)
    prof_add_test(hsa COMMAND sh -c
        "echo '[SKIP] hsa: the summary from CMake says what it needs' && exit 77")
    return()
endif()

# The first loader does not link the runtime: the workload brings it.
add_library(hsa_workload MODULE programs/workload.c)
target_link_libraries(hsa_workload PRIVATE hsa_host)
foreach(loader hsa_loader hsa_linked_loader)
    add_executable(${loader} programs/loader.c)
    target_compile_definitions(${loader} PRIVATE WORKLOAD_LIBRARY="$<TARGET_FILE:hsa_workload>")
    target_link_libraries(${loader} PRIVATE prof ${CMAKE_DL_LIBS})
    add_dependencies(${loader} hsa_workload)
endforeach()
target_link_libraries(hsa_linked_loader PRIVATE -Wl,--no-as-needed ${PROF_HSA_LIBRARY})

add_library(hsa_early SHARED programs/early.c programs/workload.c)
target_link_libraries(hsa_early PRIVATE hsa_host)
add_executable(hsa_unmodified programs/unmodified.c)
target_link_libraries(hsa_unmodified PRIVATE hsa_early)

set(companions hsa_loader hsa_linked_loader hsa_unmodified)
set(definitions LOADER_PROGRAM="$<TARGET_FILE:hsa_loader>"
    LINKED_LOADER_PROGRAM="$<TARGET_FILE:hsa_linked_loader>"
    UNMODIFIED_PROGRAM="$<TARGET_FILE:hsa_unmodified>" LLVM_NM="${PROF_LLVM_NM}"
    LLVM_ADDR2LINE="${PROF_LLVM_ADDR2LINE}" LLVM_READELF="${PROF_LLVM_READELF}"
    PROF_HAVE_ELFUTILS=${PROF_HAVE_ELFUTILS})

if(TARGET example_pc_sampling)
    list(APPEND companions example_pc_sampling)
    list(APPEND definitions SAMPLING_EXAMPLE="$<TARGET_FILE:example_pc_sampling>")
endif()

set(leaks "LSAN_OPTIONS=suppressions='${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp':print_suppressions=0")

find_program(PROF_HIPCC hipcc HINTS "$ENV{ROCM_PATH}" /opt/rocm PATH_SUFFIXES bin)
find_library(PROF_HIP_LIBRARY amdhip64 PATHS "$ENV{ROCM_PATH}" /opt/rocm PATH_SUFFIXES lib)
if(PROF_HIPCC AND PROF_HIP_LIBRARY AND CMAKE_CXX_COMPILER)
    add_custom_command(OUTPUT hip_program.o
        COMMAND ${PROF_HIPCC} --offload-arch=${PROF_TEST_AMD_ARCH} -O2 -fPIC -Wall -Wextra
            "-I${PROJECT_SOURCE_DIR}/include" -c
            "${CMAKE_CURRENT_SOURCE_DIR}/programs/hip_program.hip" -o hip_program.o
        DEPENDS programs/hip_program.hip programs/job_kernel.h device/job.h prof
        VERBATIM)
    add_executable(hsa_hip_program "${CMAKE_CURRENT_BINARY_DIR}/hip_program.o")
    set_target_properties(hsa_hip_program PROPERTIES LINKER_LANGUAGE CXX)
    target_link_libraries(hsa_hip_program PRIVATE prof ${PROF_HIP_LIBRARY})
    add_library(hsa_hip_library MODULE "${CMAKE_CURRENT_BINARY_DIR}/hip_program.o")
    set_target_properties(hsa_hip_library PROPERTIES LINKER_LANGUAGE CXX)
    target_link_libraries(hsa_hip_library PRIVATE prof ${PROF_HIP_LIBRARY})
    target_link_options(hsa_hip_library PRIVATE LINKER:-z,relro,-z,now)
    add_dependencies(hsa_hip_library hsa_hip_program) # so that only one of them makes the object
    add_executable(hsa_hip_loader programs/hip_loader.c)
    target_compile_definitions(hsa_hip_loader PRIVATE HIP_LIBRARY="$<TARGET_FILE:hsa_hip_library>")
    target_link_libraries(hsa_hip_loader PRIVATE prof ${CMAKE_DL_LIBS})
    list(APPEND companions hsa_hip_library hsa_hip_loader)
    list(APPEND definitions HIP_PROGRAM="$<TARGET_FILE:hsa_hip_program>"
        HIP_LOADER="$<TARGET_FILE:hsa_hip_loader>")
    prof_add_test(hsa.hip6 COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/hip6.sh"
        "${CMAKE_CURRENT_BINARY_DIR}" "${CMAKE_C_COMPILER}"
        LABELS suite ENVIRONMENT "${leaks}" TIMEOUT 900)
endif()

add_library(hsa_future_hip MODULE programs/future_hip.c)
set_target_properties(hsa_future_hip PROPERTIES OUTPUT_NAME amdhip64-future)
list(APPEND companions hsa_future_hip)
list(APPEND definitions FUTURE_HIP="$<TARGET_FILE:hsa_future_hip>")

prof_glob(sources *.c helpers/*.c)
prof_add_test_suite(hsa
    SOURCES ${sources}
    LIBRARIES hsa_host ${CMAKE_DL_LIBS} DEFINITIONS ${definitions} DEPENDS ${companions}
    ENVIRONMENT "LD_LIBRARY_PATH=${PROF_HSA_RIG_DIR}/device" "${leaks}")

if(CMAKE_CXX_COMPILER)
    add_executable(hsa_header_check programs/header_check.cpp)
    prof_use_internals(hsa_header_check)
    target_include_directories(hsa_header_check SYSTEM PRIVATE ${PROF_HSA_INCLUDE})
    target_link_libraries(hsa_header_check PRIVATE prof)
    prof_add_test(hsa.header COMMAND hsa_header_check)

    prof_add_test(hsa.rocr6 COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/rocr6.sh"
        "${CMAKE_CURRENT_BINARY_DIR}" "${CMAKE_C_COMPILER}" "${CMAKE_CXX_COMPILER}"
        LABELS suite ENVIRONMENT "${leaks}" TIMEOUT 900)
endif()
