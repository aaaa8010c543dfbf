selvage_add_layer(comm
  src/boundary_program.cpp
  src/buffers.cpp
  src/channel.cpp
  src/collective.cpp
  src/combine_rows.cpp
  src/compiler.cpp
  src/copy_rows.cpp
  src/devices.cpp
  src/exchange.cpp
  src/exchanger.cpp
  src/field_parts.cpp
  src/gather_layout.cpp
  src/halo.cpp
  src/index_blocks.cpp
  src/index_compiler.cpp
  src/index_halo.cpp
  src/index_lists.cpp
  src/kokkos_pack_engine.cpp
  src/lattice_halo.cpp
  src/loop_nest.cpp
  src/message_builder.cpp
  src/packer.cpp
  src/pattern.cpp
  src/recipe.cpp
  src/redistribution.cpp
  src/stage.cpp)

# Fusing a multiply and an add in some loops and not in others would make bits depend on the cut.
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang|IntelLLVM")
  target_compile_options(selvage_comm PRIVATE -ffp-contract=off)
  # Every x86-64 processor accepts a prefetch for writing, but compilers emit one only if asked.
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    target_compile_options(selvage_comm PRIVATE -mprfchw)
  endif()
endif()
target_link_libraries(selvage_comm PUBLIC Selvage::containers)

if(Selvage_ENABLE_MPI)
  target_sources(selvage_comm PRIVATE
    src/cartesian_layout.cpp
    src/communicator_mpi.cpp
    src/mailboxes.cpp
    src/mpi_support.cpp
    src/mpi_transport.cpp
    src/node_memory.cpp
    src/shared_transport.cpp)
  target_link_libraries(selvage_comm PUBLIC MPI::MPI_CXX)
else()
  target_sources(selvage_comm PRIVATE src/single_rank.cpp)
endif()

set(SELVAGE_ENABLE_MPI ${Selvage_ENABLE_MPI})
selvage_configure_header(comm config.hpp)

if(Selvage_ENABLE_KOKKOS_KERNELS)
  add_subdirectory(algebra)
endif()
