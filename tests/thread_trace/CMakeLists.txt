# Stores with thread traces, from the writer, and the command on them. The decoder is a stand-in,
# with the real disassembler and the kernels of tests/hsa where those are there.
add_library(stand_in_decoder MODULE stand_in/decoder.c)
set_target_properties(stand_in_decoder PROPERTIES OUTPUT_NAME rocprof-trace-decoder
    C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/rocm/lib")
target_compile_definitions(stand_in_decoder PRIVATE _GNU_SOURCE)
target_include_directories(stand_in_decoder PRIVATE "${PROJECT_SOURCE_DIR}/lib")

find_library(PROF_COMGR_LIBRARY NAMES libamd_comgr.so.3 libamd_comgr.so.2
    PATHS "$ENV{ROCM_PATH}" /opt/rocm PATH_SUFFIXES lib)
mark_as_advanced(PROF_COMGR_LIBRARY)
set(companions stand_in_decoder)
set(kernels "")
if(TARGET hsa_kernels AND PROF_COMGR_LIBRARY)
    list(APPEND companions hsa_kernels)
    set(kernels "${PROF_HSA_RIG_DIR}/kernels")
endif()
set(launcher "")
if(PROF_HAVE_MPI)
    find_package(MPI QUIET COMPONENTS C)
    if(MPIEXEC_EXECUTABLE)
        set(launcher "${MPIEXEC_EXECUTABLE}")
    endif()
endif()

prof_add_test_suite(thread_trace LIBRARIES prof_analysis DEPENDS ${companions}
    DEFINITIONS "STAND_IN_FOLDER=\"$<TARGET_FILE_DIR:stand_in_decoder>\"" "KERNELS=\"${kernels}\""
        "LLVM_NM=\"${PROF_LLVM_NM}\"" "LLVM_ADDR2LINE=\"${PROF_LLVM_ADDR2LINE}\""
        "MPI_LAUNCHER=\"${launcher}\"" "PROF_HAVE_ELFUTILS=$<BOOL:${PROF_HAVE_ELFUTILS}>")
