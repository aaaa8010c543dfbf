# The examples start MPI themselves, as an application does.
if(NOT Selvage_ENABLE_MPI)
  return()
endif()

foreach(name IN ITEMS heat lattice particles pic porting)
  add_executable(${name} ${name}/${name}.cpp)
  target_link_libraries(${name} PRIVATE Selvage::selvage)
endforeach()

if(Selvage_ENABLE_KOKKOS_KERNELS)
  add_executable(cg cg/cg.cpp cg/matrix_market.cpp)
  target_link_libraries(cg PRIVATE Selvage::algebra)
endif()
