file(GLOB_RECURSE headers CONFIGURE_DEPENDS include/*.hpp)
add_library(selvage_algebra INTERFACE)
target_sources(selvage_algebra INTERFACE FILE_SET HEADERS BASE_DIRS include FILES ${headers})

# Trilinos gives the target another name than Kokkos Kernels does by itself.
if(TARGET Kokkos::kokkoskernels)
  target_link_libraries(selvage_algebra INTERFACE Selvage::comm Kokkos::kokkoskernels)
else()
  target_link_libraries(selvage_algebra INTERFACE Selvage::comm KokkosKernels::all_libs)
endif()
selvage_export(algebra FILE_SET HEADERS)
