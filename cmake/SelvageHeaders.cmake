# Two targets on the public headers, neither of which is built by default.

set(patterns "")
foreach(layer IN ITEMS core containers comm)
  list(APPEND patterns ${layer}/include/selvage/*.hpp ${layer}/include/selvage/${layer}/*.hpp)
endforeach()
if(Selvage_ENABLE_KOKKOS_KERNELS)
  list(APPEND patterns comm/algebra/include/selvage/*.hpp comm/algebra/include/selvage/algebra/*.hpp)
endif()
if(Selvage_ENABLE_HDF5)
  list(APPEND patterns io/include/selvage/*.hpp io/include/selvage/io/*.hpp)
endif()
file(GLOB public_headers CONFIGURE_DEPENDS ${patterns})

# CMake's own check would take twice as long, since it cannot leave out the detail folders.
add_library(headers_alone OBJECT EXCLUDE_FROM_ALL)
target_link_libraries(headers_alone PRIVATE Selvage::selvage)
set_target_properties(headers_alone PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
# This is most of each header's time. It also hides a header's own lack of it, unless
# CMAKE_DISABLE_PRECOMPILE_HEADERS is on.
target_precompile_headers(headers_alone PRIVATE <Kokkos_Core.hpp>)
foreach(header IN LISTS public_headers)
  string(REGEX REPLACE ".*/include/" "" header "${header}")
  file(CONFIGURE OUTPUT alone/${header}.cpp CONTENT "#include <${header}>\n")
  target_sources(headers_alone PRIVATE "${PROJECT_BINARY_DIR}/alone/${header}.cpp")
endforeach()

find_package(Doxygen QUIET)
if(DOXYGEN_FOUND)
  add_custom_target(reference
    COMMAND "${CMAKE_COMMAND}" -E env "OUTPUT=${PROJECT_BINARY_DIR}" "VERSION=${PROJECT_VERSION}"
            "${DOXYGEN_EXECUTABLE}" docs/Doxyfile
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" VERBATIM)
endif()
