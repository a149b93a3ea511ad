# `cpack` makes a .tar.gz, and a .deb where dpkg is installed.
set(CPACK_GENERATOR TGZ)
find_program(PROF_DPKG_SHLIBDEPS dpkg-shlibdeps)
mark_as_advanced(PROF_DPKG_SHLIBDEPS)
if(PROF_DPKG_SHLIBDEPS AND NOT PROF_IS_FOREIGN)
    list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_PACKAGE_CONTACT "The prof contributors")
set(CPACK_PACKAGE_VENDOR "The prof contributors")
set(CPACK_PACKAGE_DESCRIPTION
    "A static C library that a program links to record what it does,
and a command that reads the result.")
set(CPACK_PACKAGE_FILE_NAME "prof-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "/build(-[^/]*)?/")

get_property(prof_debian_depends GLOBAL PROPERTY PROF_DEBIAN_DEPENDS)
list(JOIN prof_debian_depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

include(CPack)
