# Builds and runs the programs of an earlier release, whose tree is at -Drelease=FOLDER, against an
# installed Selvage. With -Dalgebra=ON it takes those that need Kokkos Kernels, and else the others.
cmake_minimum_required(VERSION 3.23...3.31)
project(Compat LANGUAGES CXX)
find_package(Selvage REQUIRED)
enable_testing()
include(../../cmake/SelvageTesting.cmake)

function(add_example name)
  file(GLOB sources "${release}/examples/${name}/*.cpp")
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE Selvage::selvage)
  selvage_add_parallel_test(${name} RANKS 1 3 COMMAND ${name} ${ARGN})
endfunction()

if(algebra)
  add_example(cg "${release}/tests/fuzz/matrices/springs.mtx")
  return()
endif()

find_package(GTest CONFIG REQUIRED)
file(GLOB sources "${release}/tests/manual/*.cpp" "${release}/tests/support/*.cpp")
add_executable(manual ${sources})
target_include_directories(manual PRIVATE "${release}/tests" "${release}/benchmarks")
target_link_libraries(manual PRIVATE Selvage::selvage GTest::gmock)
set_target_properties(manual PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
selvage_add_parallel_test(manual RANKS 1 3 COMMAND manual)

add_example(heat 25 40)
add_example(lattice 6 8)
add_example(particles)
add_example(pic)
add_example(porting)
