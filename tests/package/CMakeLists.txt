# An outside project that uses the installed package.
cmake_minimum_required(VERSION 3.23...3.31)
project(Consumer LANGUAGES CXX)

find_package(Selvage 0.1 REQUIRED COMPONENTS core containers comm)
add_executable(heat ../../examples/heat/heat.cpp)
target_link_libraries(heat PRIVATE Selvage::comm)
