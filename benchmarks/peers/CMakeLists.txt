# A group whose peer is not found is reported as skipped.
add_executable(selvage-bench arena_cases.cpp bench.cpp device_cases.cpp device_exchange_cases.cpp
               device_tag_cases.cpp field_kernel_cases.cpp main.cpp scale_cases.cpp wall_cases.cpp)
target_link_libraries(selvage-bench PRIVATE selvage_tool)

selvage_require(nlohmann_json Selvage_ENABLE_BENCHMARKS CONFIG)
add_executable(selvage-chart chart.cpp)
target_include_directories(selvage-chart PRIVATE ../../tools)
target_link_libraries(selvage-chart PRIVATE nlohmann_json::nlohmann_json)
target_compile_features(selvage-chart PRIVATE cxx_std_20)

if(Selvage_CONDA_AMREX)
  # conda-forge's CMake package asks for a library that conda-forge does not carry.
  find_package(OpenMP REQUIRED)
  add_library(AMReX::amrex_3d INTERFACE IMPORTED)
  set_target_properties(AMReX::amrex_3d PROPERTIES
    INTERFACE_LINK_OPTIONS "-L${Selvage_CONDA_AMREX}/lib;LINKER:-rpath,${Selvage_CONDA_AMREX}/lib"
    INTERFACE_INCLUDE_DIRECTORIES "${Selvage_CONDA_AMREX}/include"
    INTERFACE_COMPILE_DEFINITIONS AMREX_SPACEDIM=3
    INTERFACE_LINK_LIBRARIES "amrex_3d;OpenMP::OpenMP_CXX")
else()
  enable_language(C)
  find_package(AMReX CONFIG QUIET COMPONENTS 3D)
endif()

if(TARGET AMReX::amrex_3d)
  # Apart from the rest, because an AMReX without MPI declares MPI's names itself.
  add_library(selvage_amrex_peer STATIC amrex_peer.cpp)
  target_link_libraries(selvage_amrex_peer PRIVATE Selvage::containers AMReX::amrex_3d)
  target_compile_definitions(selvage_amrex_peer INTERFACE SELVAGE_BENCH_AMREX)
  target_link_libraries(selvage-bench PRIVATE selvage_amrex_peer)
  if(AMReX_GPU_BACKEND STREQUAL "CUDA")
    # AMReX gives this flag only to sources that CMake knows as CUDA.
    target_compile_options(selvage_amrex_peer PRIVATE --expt-relaxed-constexpr)
  elseif(NOT AMReX_GPU_BACKEND MATCHES "HIP|SYCL")
    target_compile_definitions(selvage_amrex_peer INTERFACE SELVAGE_BENCH_HOST_AMREX)
    target_sources(selvage_amrex_peer PRIVATE amrex_levels.cpp)
    target_sources(selvage-bench PRIVATE
      halo_cases.cpp level_cases.cpp plan_cases.cpp shape_cases.cpp tag_cases.cpp tree_cases.cpp)
    if(Selvage_CONDA_AMREX OR AMReX_PARTICLES)
      target_compile_definitions(selvage_amrex_peer INTERFACE SELVAGE_BENCH_AMREX_PARTICLES)
      target_sources(selvage_amrex_peer PRIVATE amrex_particles.cpp)
    endif()
  endif()
endif()

if(NOT Selvage_ENABLE_MPI)
  return()
endif()
target_sources(selvage-bench PRIVATE ghost_cases.cpp hand_swaps.cpp hand_written.cpp lattice_cases.cpp
               migration_cases.cpp overlap_cases.cpp single_cases.cpp)

if(Selvage_ENABLE_HDF5)
  target_sources(selvage-bench PRIVATE file_cases.cpp)
  target_compile_definitions(selvage-bench PRIVATE SELVAGE_BENCH_FILES)
  target_link_libraries(selvage-bench PRIVATE HDF5::HDF5)
endif()

find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(PETSC QUIET IMPORTED_TARGET PETSc)
endif()
if(PETSC_FOUND)
  # Apart too, because PETSc's include folders may hold another Kokkos.
  add_library(selvage_petsc_peer STATIC petsc_peer.cpp petsc_swarm.cpp)
  target_link_libraries(selvage_petsc_peer PRIVATE PkgConfig::PETSC MPI::MPI_CXX)
  target_compile_features(selvage_petsc_peer PRIVATE cxx_std_20)
  target_compile_definitions(selvage_petsc_peer INTERFACE SELVAGE_BENCH_PETSC)
  target_link_libraries(selvage-bench PRIVATE selvage_petsc_peer)
endif()

if(PETSC_FOUND AND Selvage_ENABLE_KOKKOS_KERNELS)
  target_sources(selvage-bench PRIVATE sparse_cases.cpp ../../examples/cg/matrix_market.cpp)
  target_include_directories(selvage-bench PRIVATE ../../examples)
  target_compile_definitions(selvage-bench PRIVATE SELVAGE_BENCH_SPARSE)
  target_link_libraries(selvage-bench PRIVATE Selvage::algebra)
endif()
