# Each test builds consumer/ outside the checkout, against prof as a user would get it.
foreach(way archive find_package pkg_config deb fetch_content without_lmdb fortran components)
    prof_add_test(package.${way} LABELS package
        COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check.sh" ${way}
            "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}"
        ENVIRONMENT "CC=${CMAKE_C_COMPILER}" "CMAKE=${CMAKE_COMMAND}" "CPACK=${CMAKE_CPACK_COMMAND}"
            "HAVE_LMDB=${PROF_HAVE_LMDB}" "SANITIZE=${PROF_SANITIZE_FLAG}"
            "CXX=${CMAKE_CXX_COMPILER}" "FC=${CMAKE_Fortran_COMPILER}" "LIBOMP=${PROF_LIBOMP}"
            "HAVE_FORTRAN=${PROF_HAVE_FORTRAN}" "HAVE_OMPT=${PROF_HAVE_OMPT}"
            "HAVE_ROCTX=${PROF_HAVE_ROCTX}" "GENERATOR=${CMAKE_GENERATOR}")
endforeach()
# Installing from the build folder, as CPack does too, writes a manifest there.
set_tests_properties(package.archive package.deb package.without_lmdb PROPERTIES
    RESOURCE_LOCK package)
set_tests_properties(package.archive PROPERTIES FIXTURES_SETUP archive)
set_tests_properties(package.find_package package.pkg_config package.fortran package.components
    PROPERTIES FIXTURES_REQUIRED archive)

# Gives clang-tidy the flags for these files.
add_library(package_consumer OBJECT consumer/main.c consumer/work.c)
target_link_libraries(package_consumer PRIVATE prof::prof)
