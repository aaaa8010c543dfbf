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
  selvage_halo/report.cpp
  selvage_halo/run.cpp)
target_include_directories(selvage_tool PUBLIC .)
target_link_libraries(selvage_tool PUBLIC Selvage::selvage CLI11::CLI11 nlohmann_json::nlohmann_json)

set(Selvage_REFERENCE_DATA "${PROJECT_SOURCE_DIR}/../shared" CACHE PATH
    "Real layouts with their right answers. What needs them is skipped if they are absent.")
target_compile_definitions(selvage_tool INTERFACE SELVAGE_REFERENCE_DATA="${Selvage_REFERENCE_DATA}")

if(Selvage_ENABLE_TOOLS)
  add_executable(selvage-halo selvage_halo/main.cpp)
  target_link_libraries(selvage-halo PRIVATE selvage_tool)
  install(TARGETS selvage-halo)
endif()

if(Selvage_ENABLE_BENCHMARKS)
  add_subdirectory(peers)
endif()
