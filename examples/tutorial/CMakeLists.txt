cmake_minimum_required(VERSION 3.23)
project(Tutorial LANGUAGES CXX)
find_package(Selvage REQUIRED)

add_executable(fill fill.cpp)
target_link_libraries(fill PRIVATE Selvage::selvage)

foreach(step IN ITEMS walls overlap boxes)
  add_executable(${step} ${step}.cpp)
  target_link_libraries(${step} PRIVATE Selvage::selvage)
endforeach()
