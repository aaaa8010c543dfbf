# What find_package(Selvage) reads, and the source archive.

include(CMakePackageConfigHelpers)

configure_file(cmake/SelvageConfig.cmake.in SelvageConfig.cmake @ONLY)
# A program for one release works with every later one.
write_basic_package_version_file(SelvageConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/SelvageConfig.cmake" "${PROJECT_BINARY_DIR}/SelvageConfigVersion.cmake"
              cmake/SelvageHDF5.cmake
        DESTINATION "${Selvage_INSTALL_CMAKEDIR}")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/Selvage")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_PACKAGE_FILE_NAME selvage-${PROJECT_VERSION})
  set(CPACK_VERBATIM_VARIABLES ON)
  # The patterns see whole paths, and the checkout may itself be under a folder called "build".
  string(REGEX REPLACE "[][^$.*+?|()\\]" "\\\\\\0" source "${PROJECT_SOURCE_DIR}")
  string(REGEX REPLACE "[][^$.*+?|()\\]" "\\\\\\0" binary "${PROJECT_BINARY_DIR}")
  set(CPACK_SOURCE_IGNORE_FILES "^${source}/(\\.git|build[^/]*)(/|$)" "^${binary}(/|$)" /__pycache__)
  include(CPack)
endif()
