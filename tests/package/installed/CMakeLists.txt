# An outside project that uses one component of an installed Selvage, chosen by -Dcomponent=NAME.
cmake_minimum_required(VERSION 3.23...3.31)
project(Consumer LANGUAGES CXX)

if(NOT component)
  find_package(Selvage 0.1 REQUIRED)
  add_executable(app ../comm.cpp)
  target_link_libraries(app PRIVATE Selvage::selvage)
else()
  find_package(Selvage REQUIRED COMPONENTS ${component})
  add_executable(app ../${component}.cpp)
  target_link_libraries(app PRIVATE Selvage::${component})
endif()
