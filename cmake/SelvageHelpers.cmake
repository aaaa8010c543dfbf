include(CMakePackageConfigHelpers)

# Finds a package that an option asks for, or says how to do without it.
macro(selvage_require package option)
  find_package(${package} ${ARGN})
  if(NOT ${package}_FOUND)
    message(FATAL_ERROR "${package} was not found. Install it and add its prefix to "
                        "CMAKE_PREFIX_PATH, or configure with -D${option}=OFF.")
  endif()
endmacro()

# Asking find_package for 4.5 would rule out a Kokkos 5 that is only compatible with its own major.
macro(selvage_find_kokkos)
  if(NOT TARGET Kokkos::kokkos)
    find_package(Kokkos REQUIRED)
    if(Kokkos_VERSION VERSION_LESS 4.5)
      message(FATAL_ERROR "Selvage needs Kokkos 4.5 or newer, but ${Kokkos_DIR} has ${Kokkos_VERSION}.")
    endif()
  endif()
endmacro()

# Makes selvage_<name> available as Selvage::<name>, here and once installed.
function(selvage_export name)
  add_library(Selvage::${name} ALIAS selvage_${name})
  set_target_properties(selvage_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS selvage_${name} EXPORT SelvageTargets ${ARGN})
endfunction()

# Adds the layer in the current folder, with all the headers under its include/.
function(selvage_add_layer name)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS include/*.hpp)
  add_library(selvage_${name} ${ARGN})
  target_sources(selvage_${name} PUBLIC FILE_SET HEADERS
                 BASE_DIRS include "${CMAKE_CURRENT_BINARY_DIR}/include" FILES ${headers})
  target_compile_features(selvage_${name} PUBLIC cxx_std_20)
  set_target_properties(selvage_${name} PROPERTIES
    POSITION_INDEPENDENT_CODE ON VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  selvage_export(${name} FILE_SET HEADERS)
endfunction()

function(selvage_install_package)
  set(destination "${CMAKE_INSTALL_LIBDIR}/cmake/Selvage")
  configure_package_config_file(cmake/SelvageConfig.cmake.in SelvageConfig.cmake
                                INSTALL_DESTINATION "${destination}")
  write_basic_package_version_file(SelvageConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
  install(EXPORT SelvageTargets NAMESPACE Selvage:: DESTINATION "${destination}")
  install(FILES "${PROJECT_BINARY_DIR}/SelvageConfig.cmake"
                "${PROJECT_BINARY_DIR}/SelvageConfigVersion.cmake" DESTINATION "${destination}")
endfunction()
