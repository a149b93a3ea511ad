# What the tests and the benchmark share: the simulated device, the stand-in for aqlprofile, the
# kernels and the host code. Sets PROF_HAVE_HSA_RIG, and if that is true, adds the targets
# hsa_device, hsa_aqlprofile and hsa_host.
include_guard(GLOBAL)

set(PROF_TEST_AMD_ARCH gfx90a CACHE STRING "The GPU to build the test kernels for")
set(PROF_HSA_RIG_DIR "${CMAKE_CURRENT_BINARY_DIR}" CACHE INTERNAL "")
set(rig "${CMAKE_CURRENT_LIST_DIR}")
set(rocm "$ENV{ROCM_PATH}" /opt/rocm)

prof_option(PROF_TEST_HSA "Test and benchmark on the HSA runtime" AUTO)
find_library(PROF_HSA_LIBRARY hsa-runtime64 PATHS ${rocm} PATH_SUFFIXES lib)
find_path(PROF_HSA_INCLUDE hsa/hsa.h PATHS ${rocm} PATH_SUFFIXES include)
find_path(PROF_HSAKMT_INCLUDE hsakmttypes.h PATHS ${rocm} PATH_SUFFIXES hsakmt include/hsakmt)
set(needed PROF_HSA_LIBRARY AND PROF_HSA_INCLUDE AND PROF_HSAKMT_INCLUDE)
foreach(tool clang ld.lld llvm-addr2line llvm-nm llvm-readelf)
    string(MAKE_C_IDENTIFIER "PROF_${tool}" variable)
    string(TOUPPER ${variable} variable)
    find_program(${variable} ${tool} HINTS ${rocm} PATH_SUFFIXES llvm/bin)
    mark_as_advanced(${variable})
    list(APPEND needed AND ${variable})
endforeach()
prof_feature(PROF_TEST_HSA PROF_HAVE_HSA_RIG "Tests on the HSA runtime"
    WHEN PROF_HAVE_HSA AND ${needed}
    NEEDS "the HSA source, libhsa-runtime-dev, libhsakmt-dev, clang, lld and llvm")
if(NOT PROF_HAVE_HSA_RIG)
    return()
endif()

# The runtime finds it through LD_LIBRARY_PATH. Like a driver, it is never sanitized.
file(GLOB sources CONFIGURE_DEPENDS "${rig}/device/*.c")
add_library(hsa_device SHARED ${sources})
set_target_properties(hsa_device PROPERTIES OUTPUT_NAME hsakmt SOVERSION 1
    C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY "${PROF_HSA_RIG_DIR}/device")
target_compile_definitions(hsa_device PRIVATE _GNU_SOURCE)
target_compile_options(hsa_device PRIVATE -fno-sanitize=all)
target_include_directories(hsa_device SYSTEM PRIVATE ${PROF_HSA_INCLUDE} ${PROF_HSAKMT_INCLUDE})
target_link_options(hsa_device PRIVATE -fno-sanitize=all
    "LINKER:--version-script=${rig}/device/exports.map")
target_link_libraries(hsa_device PRIVATE pthread ${CMAKE_DL_LIBS})

# In a folder of its own, so that a test has it only if it asks. ROCr opens it by its name without a
# version, which an installation has beside the runtime. Here the stand-in brings that name along.
file(GLOB sources CONFIGURE_DEPENDS "${rig}/aqlprofile/*.c")
add_library(hsa_aqlprofile SHARED ${sources})
add_library(hsa_aqlprofile_unversioned SHARED "${rig}/aqlprofile/version.c")
foreach(name aqlprofile aqlprofile_unversioned)
    set_target_properties(hsa_${name} PROPERTIES OUTPUT_NAME hsa-amd-aqlprofile64
        C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY "${PROF_HSA_RIG_DIR}/${name}")
    target_compile_definitions(hsa_${name} PRIVATE _GNU_SOURCE)
    target_compile_options(hsa_${name} PRIVATE -fno-sanitize=all)
    target_include_directories(hsa_${name} PRIVATE "${rig}")
    target_include_directories(hsa_${name} SYSTEM PRIVATE ${PROF_HSA_INCLUDE})
    target_link_options(hsa_${name} PRIVATE -fno-sanitize=all LINKER:--no-as-needed)
endforeach()
set_target_properties(hsa_aqlprofile PROPERTIES SOVERSION 1)
target_link_libraries(hsa_aqlprofile PRIVATE hsa_aqlprofile_unversioned ${PROF_HSA_LIBRARY} pthread)
set(PROF_AQLPROFILE_PATH "${PROF_HSA_RIG_DIR}/aqlprofile/libhsa-amd-aqlprofile64.so.1"
    CACHE INTERNAL "")

add_library(hsa_later_runtime MODULE "${rig}/programs/later_runtime.c")
target_include_directories(hsa_later_runtime PRIVATE "${PROJECT_SOURCE_DIR}/lib")
target_compile_options(hsa_later_runtime PRIVATE -fno-sanitize=all)
target_link_options(hsa_later_runtime PRIVATE -fno-sanitize=all)

# In two steps, since only so does the code object get a build id.
set(kernels "${PROF_HSA_RIG_DIR}/kernels")
add_custom_command(OUTPUT "${kernels}.co" "${kernels}.s"
    COMMAND ${PROF_CLANG} -x hip --cuda-device-only --offload-arch=${PROF_TEST_AMD_ARCH} -nogpuinc
        -nogpulib -O2 -g -Wall -Wextra -S "${rig}/programs/kernels.hip" -o "${kernels}.s"
    COMMAND ${PROF_CLANG} -target amdgcn-amd-amdhsa -mcpu=${PROF_TEST_AMD_ARCH} -Wl,--build-id=sha1
        "${kernels}.s" -o "${kernels}.co"
    DEPENDS "${rig}/programs/kernels.hip" "${rig}/programs/job_kernel.h" "${rig}/device/job.h"
    VERBATIM)

# The device runs no code, and Debian's Clang has no gfx942. So each simulated model gets the same
# code object, with its own number (here in octal) in the low byte of the ELF header's flags.
set(machine_gfx90a 077)
set(machine_gfx942 114)
set(machine_gfx908 060)
set(code_objects "${kernels}.co")
foreach(model gfx90a gfx942 gfx908)
    add_custom_command(OUTPUT "${kernels}.co.${model}"
        COMMAND ${CMAKE_COMMAND} -E copy "${kernels}.co" "${kernels}.co.${model}"
        COMMAND printf "\\${machine_${model}}"
            | dd "of=${kernels}.co.${model}" bs=1 seek=48 conv=notrunc status=none
        DEPENDS "${kernels}.co"
        VERBATIM)
    list(APPEND code_objects "${kernels}.co.${model}")
endforeach()
add_custom_target(hsa_kernels DEPENDS ${code_objects})

file(GLOB sources CONFIGURE_DEPENDS "${rig}/host/*.c")
add_library(hsa_host STATIC ${sources})
set_target_properties(hsa_host PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(hsa_host PUBLIC "${rig}")
target_include_directories(hsa_host SYSTEM PUBLIC ${PROF_HSA_INCLUDE})
target_compile_definitions(hsa_host PUBLIC _GNU_SOURCE GPU_ARCHITECTURE="${PROF_TEST_AMD_ARCH}"
    KERNELS_PATH="${kernels}.co" KERNELS_ASSEMBLY_PATH="${kernels}.s"
    AQLPROFILE_PATH="${PROF_AQLPROFILE_PATH}"
    LATER_RUNTIME_PATH="$<TARGET_FILE:hsa_later_runtime>")
target_link_libraries(hsa_host PUBLIC ${PROF_HSA_LIBRARY} pthread)
add_dependencies(hsa_host hsa_kernels hsa_device hsa_aqlprofile hsa_later_runtime)
