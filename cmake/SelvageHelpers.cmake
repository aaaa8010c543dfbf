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
    find_package(Kokkos CONFIG QUIET)
    if(NOT Kokkos_FOUND)
      message(FATAL_ERROR "Kokkos was not found. Install Kokkos 4.5 or newer, and add its prefix to "
                          "CMAKE_PREFIX_PATH. ${Kokkos_NOT_FOUND_MESSAGE}")
    elseif(Kokkos_VERSION VERSION_LESS 4.5)
      message(FATAL_ERROR "Selvage needs Kokkos 4.5 or newer, but ${Kokkos_DIR} has ${Kokkos_VERSION}. "
                          "Set Kokkos_ROOT to a newer one, in a new build folder.")
    endif()
  endif()
endmacro()

# Makes selvage_<name> available as Selvage::<name>, here and as a component once installed.
function(selvage_export name)
  add_library(Selvage::${name} ALIAS selvage_${name})
  set_target_properties(selvage_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS selvage_${name} EXPORT Selvage-${name} ${ARGN})
  install(EXPORT Selvage-${name} NAMESPACE Selvage:: DESTINATION "${Selvage_INSTALL_CMAKEDIR}")
endfunction()

# Lets a target that is installed in `folder` find Selvage's libraries wherever the prefix is moved,
# and its dependencies where they were. A packager's own CMAKE_INSTALL_RPATH is kept.
function(selvage_set_rpath target folder)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY "${folder}" OUTPUT_VARIABLE path)
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/${path}")
  if(NOT DEFINED CMAKE_INSTALL_RPATH_USE_LINK_PATH)
    set_property(TARGET ${target} PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
  endif()
endfunction()

# Adds the layer in the current folder, with all the headers under its include/.
function(selvage_add_layer name)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS include/*.hpp)
  add_library(selvage_${name} ${ARGN})
  target_sources(selvage_${name} PUBLIC FILE_SET HEADERS
                 BASE_DIRS include "${CMAKE_CURRENT_BINARY_DIR}/include" FILES ${headers})
  target_compile_features(selvage_${name} PUBLIC cxx_std_20)
  set_target_properties(selvage_${name} PROPERTIES
    POSITION_INDEPENDENT_CODE ON VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION})
  selvage_set_rpath(selvage_${name} "${CMAKE_INSTALL_FULL_LIBDIR}")
  selvage_export(${name} FILE_SET HEADERS)
endfunction()

# Fills in a layer's <header>.in, and adds the result to its headers.
function(selvage_configure_header layer header)
  set(path "include/selvage/${layer}/${header}")
  configure_file("${path}.in" "${path}")
  target_sources(selvage_${layer} PUBLIC FILE_SET HEADERS FILES "${CMAKE_CURRENT_BINARY_DIR}/${path}")
endfunction()
