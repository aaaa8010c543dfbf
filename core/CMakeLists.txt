selvage_add_layer(core src/chunk_cutter.cpp src/until_finalize.cpp)
target_link_libraries(selvage_core PUBLIC Kokkos::kokkos)
