# An outside project that builds Selvage as a part of itself, from the git repository at -Durl=URL.
cmake_minimum_required(VERSION 3.23...3.31)
project(Consumer LANGUAGES CXX)
enable_testing()

include(FetchContent)
FetchContent_Declare(Selvage GIT_REPOSITORY "${url}" GIT_TAG main)
FetchContent_MakeAvailable(Selvage)

foreach(component IN ITEMS core comm)
  add_executable(${component} ../${component}.cpp)
  target_link_libraries(${component} PRIVATE Selvage::${component})
endforeach()
