# shellcheck shell=bash
# shellcheck disable=SC2154,SC2034 # the variables are those of project.sh
# The build for a real device, with the Kokkos that Kokkos_ROOT names.

# kokkos_setting NAME: prints what that Kokkos says of itself, if anything.
kokkos_setting() {
  [[ -d ${Kokkos_ROOT:-} ]] || return 0
  find -H "$Kokkos_ROOT" -maxdepth 5 -name KokkosConfigCommon.cmake \
    -exec sed -nE "s/^set\(Kokkos_$1 \"?([^\"]*)\"?\)$/\1/p" {} \; -quit
}

kokkos_has_device() { [[ $(kokkos_setting DEVICES) =~ CUDA|HIP|SYCL ]]; }

# Sets `build`, without a look at what this machine has.
find_device_build() {
  local sum
  sum=$(cksum <<<"${Kokkos_ROOT:-}")
  variant=${sum%% *}
  build=$root/build/device-$variant
}

use_device_build() {
  CXX=$(kokkos_setting CXX_COMPILER)
  export CXX
  command -v "$CXX" >/dev/null || die "Kokkos was built with $CXX, which is not on this machine"
  machine_has tests || use_small_libraries
  options=("-DCMAKE_CXX_COMPILER=$CXX" "-DAMReX_ROOT=${AMReX_ROOT:-}")
  machine_has "Kokkos and MPI" || options+=(-DSelvage_ENABLE_MPI=OFF)
  ! machine_has kernels || options+=(-DSelvage_ENABLE_KOKKOS_KERNELS=ON)
  ! machine_has hdf5 || options+=(-DSelvage_ENABLE_HDF5=ON)
  find_device_build
  configure device "${options[@]}"
}
