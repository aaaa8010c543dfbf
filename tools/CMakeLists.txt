if(NOT Selvage_ENABLE_TOOLS AND NOT Selvage_ENABLE_BENCHMARKS)
  return()
endif()
selvage_require(CLI11 Selvage_ENABLE_TOOLS CONFIG)
selvage_require(nlohmann_json Selvage_ENABLE_TOOLS CONFIG)

# All of selvage-halo but its main, for the tests and the comparisons to use too.
add_library(selvage_tool STATIC
  common/timing.cpp
  selvage_halo/box_file.cpp
  selvage_halo/memory.cpp
  selvage_halo/options.cpp
  selvage_halo/picture.cpp
  selvage_halo/plotfile.cpp
  selvage_halo/report.cpp
  selvage_halo/run.cpp
  selvage_halo/slice.cpp)
target_include_directories(selvage_tool PUBLIC .)
target_link_libraries(selvage_tool PUBLIC Selvage::comm CLI11::CLI11 nlohmann_json::nlohmann_json)
if(Selvage_ENABLE_HDF5)
  target_link_libraries(selvage_tool PUBLIC Selvage::io)
  target_compile_definitions(selvage_tool PUBLIC SELVAGE_TOOL_HAS_IO)
endif()

target_compile_definitions(selvage_tool INTERFACE SELVAGE_REFERENCE_DATA="${Selvage_REFERENCE_DATA}")

if(Selvage_ENABLE_TOOLS)
  add_executable(selvage-halo selvage_halo/main.cpp)
  target_link_libraries(selvage-halo PRIVATE selvage_tool)
  add_executable(selvage-info selvage_info/main.cpp)
  target_include_directories(selvage-info PRIVATE .)
  target_link_libraries(selvage-info PRIVATE Selvage::comm)
  foreach(tool IN ITEMS selvage-halo selvage-info)
    selvage_set_rpath(${tool} "${CMAKE_INSTALL_FULL_BINDIR}")
    install(TARGETS ${tool})
  endforeach()
endif()
