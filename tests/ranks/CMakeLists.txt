# Jobs with exact times, from the writer, and the command on them: alone, and under mpirun.
set(launcher "")
if(PROF_HAVE_MPI)
    find_package(MPI QUIET COMPONENTS C)
    if(MPIEXEC_EXECUTABLE)
        set(launcher "${MPIEXEC_EXECUTABLE}")
    endif()
endif()
# Some samples are of the test program itself, whose symbols the command then reads.
set(build_id 76543210fedcba9876543210fedcba9876543210)
prof_add_test_suite(ranks
    LIBRARIES prof_analysis DEFINITIONS "MPI_LAUNCHER=\"${launcher}\""
    "OWN_BUILD_ID=\"${build_id}\"" "PROF_HAVE_ELFUTILS=$<BOOL:${PROF_HAVE_ELFUTILS}>")
target_compile_options(test_ranks PRIVATE -g)
target_link_options(test_ranks PRIVATE "LINKER:--build-id=0x${build_id}")
