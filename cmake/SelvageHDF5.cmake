# Sets `result` to why there is no HDF5 that suits a Selvage with or without MPI, or to nothing.
# The build, the installed package and the scripts' probe all use it.
macro(selvage_find_hdf5 result with_mpi)
  if(NOT TARGET HDF5::HDF5)
    # CMake's search compiles a program in C.
    enable_language(C)
    set(HDF5_PREFER_PARALLEL ${with_mpi})
    find_package(HDF5 1.10.7 QUIET COMPONENTS C)
  endif()
  set(${result} "")
  if(NOT TARGET HDF5::HDF5)
    set(${result} "HDF5 1.10.7 or newer was not found.")
  elseif(${with_mpi} AND DEFINED HDF5_IS_PARALLEL AND NOT HDF5_IS_PARALLEL)
    set(${result} "The HDF5 that was found is serial, but a Selvage with MPI needs a parallel one.")
  elseif(HDF5_IS_PARALLEL AND NOT ${with_mpi})
    set(${result} "The HDF5 that was found is parallel, but a Selvage without MPI needs a serial one.")
  endif()
endmacro()
