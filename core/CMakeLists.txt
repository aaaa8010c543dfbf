selvage_add_layer(core
  src/arena.cpp
  src/backends/gpu.cpp
  src/backends/host.cpp
  src/backends/sycl.cpp
  src/block_pool.cpp
  src/chunk_cutter.cpp
  src/copy.cpp
  src/device.cpp
  src/exact_sum.cpp
  src/lane_dealer.cpp
  src/launch_shape.cpp
  src/until_finalize.cpp
  src/users.cpp
  src/work.cpp)
# An exact sum relies on each addition being rounded as it is written.
target_compile_options(selvage_core PRIVATE $<$<CXX_COMPILER_ID:IntelLLVM>:-fno-fast-math>)

# It is bound by arithmetic, so it takes the widest registers that the build has.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" AND NOT Kokkos_ENABLE_CUDA)
  set_source_files_properties(src/exact_sum.cpp PROPERTIES COMPILE_OPTIONS -mprefer-vector-width=512)
endif()

target_link_libraries(selvage_core PUBLIC Kokkos::kokkos)
selvage_configure_header(core version.hpp)
