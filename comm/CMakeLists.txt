selvage_add_layer(comm
  src/engine/batched_block.cpp
  src/engine/combine_rows.cpp
  src/engine/copy_rows.cpp
  src/engine/family_kernel.cpp
  src/engine/field_sums.cpp
  src/engine/host_ghosts.cpp
  src/engine/host_movers.cpp
  src/engine/host_sorter.cpp
  src/engine/item_rows.cpp
  src/engine/kokkos_pack_engine.cpp
  src/engine/kokkos_particle_engine.cpp
  src/engine/operands.cpp
  src/engine/prolong_rows.cpp
  src/engine/row_launch.cpp
  src/engine/scale_rows.cpp
  src/engine/shear_kernel.cpp
  src/engine/slide_rows.cpp
  src/engine/sum_rows.cpp
  src/exchange/exchange.cpp
  src/halo/halo.cpp
  src/halo/halo_planner.cpp
  src/index/index_halo.cpp
  src/lattice/lattice_fills.cpp
  src/lattice/lattice_halo.cpp
  src/levels/flux_register.cpp
  src/levels/level_halo.cpp
  src/levels/level_intake.cpp
  src/levels/level_program.cpp
  src/levels/regrid.cpp
  src/particles/item_fields.cpp
  src/particles/item_mover.cpp
  src/particles/migration.cpp
  src/particles/migration_flight.cpp
  src/particles/particle_halo.cpp
  src/particles/router.cpp
  src/pattern/atlas.cpp
  src/pattern/ghost_pattern.cpp
  src/pattern/globes.cpp
  src/pattern/level_needs.cpp
  src/pattern/locator_tables.cpp
  src/pattern/mover_pattern.cpp
  src/pattern/pattern.cpp
  src/pattern/seam_copies.cpp
  src/pattern/seams.cpp
  src/pattern/shear_rings.cpp
  src/pattern/territory.cpp
  src/pattern/wall_tracer.cpp
  src/program/compile_options.cpp
  src/program/constant_formulas.cpp
  src/program/field_parts.cpp
  src/program/index_blocks.cpp
  src/program/index_compiler.cpp
  src/program/loop_nest.cpp
  src/program/message_builder.cpp
  src/program/moves.cpp
  src/program/region_compiler.cpp
  src/program/shear_program.cpp
  src/program/wall_program.cpp
  src/program/wall_rules.cpp
  src/redistribution/redistribution.cpp
  src/runtime/aliasing.cpp
  src/runtime/channel.cpp
  src/runtime/field_intake.cpp
  src/runtime/link.cpp
  src/runtime/packer.cpp
  src/runtime/pending_exchange.cpp
  src/runtime/plan.cpp
  src/runtime/role_list.cpp
  src/runtime/shipment.cpp
  src/setup/agreement.cpp
  src/setup/gather_layout.cpp
  src/setup/gather_levels.cpp
  src/setup/index_lists.cpp
  src/transport/buffers.cpp
  src/transport/devices.cpp
  src/transport/reduced_words.cpp)

# Fusing a multiply and an add in some loops and not in others would make bits depend on the cut,
# and on the device. icpx would also reorder sums, and assume that there is no NaN.
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang|IntelLLVM")
  set(host_flags -ffp-contract=off)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "IntelLLVM")
    list(PREPEND host_flags -fno-fast-math)
  endif()
  # Every x86-64 processor accepts a prefetch for writing, but compilers emit one only if asked.
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND host_flags -mprfchw)
  endif()
  if(Selvage_LANGUAGE STREQUAL "CUDA" AND CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
    list(TRANSFORM host_flags PREPEND -Xcompiler=)
  endif()
  target_compile_options(selvage_comm PRIVATE ${host_flags})
endif()
# An installed Kokkos, and one in this build, each have their own word for nvcc.
if(Kokkos_ENABLE_CUDA AND "${Kokkos_CXX_COMPILER_ID}${KOKKOS_CXX_COMPILER_ID}" MATCHES "NVIDIA")
  target_compile_options(selvage_comm PRIVATE --fmad=false)
endif()
target_include_directories(selvage_comm PRIVATE src)
target_link_libraries(selvage_comm PUBLIC Selvage::containers)

if(Selvage_ENABLE_MPI)
  target_sources(selvage_comm PRIVATE
    src/setup/cartesian_layout.cpp
    src/transport/all_or_none.cpp
    src/transport/communicator_mpi.cpp
    src/transport/departure.cpp
    src/transport/eager_limit.cpp
    src/transport/leftovers.cpp
    src/transport/mailboxes.cpp
    src/transport/message_courier.cpp
    src/transport/message_tag.cpp
    src/transport/message_transport.cpp
    src/transport/mpi_connection.cpp
    src/transport/mpi_support.cpp
    src/transport/node_memory.cpp
    src/transport/open_parcels.cpp
    src/transport/reception.cpp
    src/transport/reductions_mpi.cpp
    src/transport/retired_communicators.cpp
    src/transport/shared_buffers.cpp
    src/transport/shared_file.cpp
    src/transport/staging.cpp
    src/transport/swap_bytes.cpp)
  target_link_libraries(selvage_comm PUBLIC MPI::MPI_CXX)
else()
  target_sources(selvage_comm PRIVATE src/transport/single_rank.cpp)
endif()

set(SELVAGE_ENABLE_MPI ${Selvage_ENABLE_MPI})
selvage_configure_header(comm config.hpp)

if(Selvage_ENABLE_KOKKOS_KERNELS)
  add_subdirectory(algebra)
endif()
