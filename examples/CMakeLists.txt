# The examples start MPI themselves, as an application does.
if(NOT Selvage_ENABLE_MPI)
  return()
endif()

foreach(name IN ITEMS heat lattice multigrid particles pic porting sphere tree)
  add_executable(${name} ${name}/${name}.cpp)
  target_link_libraries(${name} PRIVATE Selvage::selvage)
endforeach()

foreach(step IN ITEMS fill walls overlap boxes)
  add_executable(tutorial_${step} tutorial/${step}.cpp)
  target_link_libraries(tutorial_${step} PRIVATE Selvage::selvage)
endforeach()

# These save and restart. They read flags and print JSON with the tools' libraries.
if(Selvage_ENABLE_TOOLS AND Selvage_ENABLE_HDF5)
  selvage_require(CLI11 Selvage_ENABLE_TOOLS CONFIG)
  selvage_require(nlohmann_json Selvage_ENABLE_TOOLS CONFIG)
  foreach(name IN ITEMS advection melt)
    add_executable(${name} ${name}/${name}.cpp)
    target_link_libraries(${name} PRIVATE Selvage::io CLI11::CLI11 nlohmann_json::nlohmann_json)
  endforeach()
endif()

# scripts/example links a user's file and its folder here, so that no path has to pass through CMake.
set(own "${CMAKE_CURRENT_BINARY_DIR}/own")
add_executable(own_example EXCLUDE_FROM_ALL "${own}/main.cpp")
set_source_files_properties("${own}/main.cpp" PROPERTIES GENERATED ON)
set_target_properties(own_example PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)
target_include_directories(own_example PRIVATE "${own}/folder")
target_compile_options(own_example PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-Wno-error>)
target_link_libraries(own_example PRIVATE Selvage::selvage)

if(Selvage_ENABLE_KOKKOS_KERNELS)
  add_executable(cg cg/cg.cpp cg/matrix_market.cpp)
  target_link_libraries(cg PRIVATE Selvage::algebra)
endif()
