add_subdirectory(peers)

foreach(file IN ITEMS fill kernel)
  add_library(compile_${file} OBJECT EXCLUDE_FROM_ALL compile_time/${file}.cpp)
endforeach()
target_link_libraries(compile_fill PRIVATE Selvage::comm)
target_link_libraries(compile_kernel PRIVATE Kokkos::kokkos)
target_compile_features(compile_kernel PRIVATE cxx_std_20)
