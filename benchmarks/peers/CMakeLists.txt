add_executable(selvage-bench arena_cases.cpp bench.cpp halo_cases.cpp main.cpp tag_cases.cpp)
target_link_libraries(selvage-bench PRIVATE selvage_tool)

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
  selvage_require(AMReX Selvage_ENABLE_BENCHMARKS CONFIG COMPONENTS 3D)
endif()

# Apart from the rest, because an AMReX without MPI declares MPI's names itself.
add_library(selvage_amrex_peer STATIC amrex_peer.cpp)
target_link_libraries(selvage_amrex_peer PRIVATE Selvage::containers AMReX::amrex_3d)
target_link_libraries(selvage-bench PRIVATE selvage_amrex_peer)
