# shellcheck shell=bash
# Choosing a toolchain, building and launching: what all the scripts have in common.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=scripts/lib/toolchain.sh
source "$root/scripts/lib/toolchain.sh"

cores=$(env -u OMP_NUM_THREADS nproc)
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$cores}

strict_flags="-Wall -Wextra -Wpedantic -Wshadow -Werror"

# Asks the machine's CMake what it finds, once for each environment, and prints the answer's path.
probe() {
  local sum folder
  sum=$(env | grep -E '^(PATH|CXX|CMAKE_PREFIX_PATH|[A-Za-z0-9_]+_(ROOT|DIR|HOME))=' | sort |
    cat - "$root/cmake/probe/CMakeLists.txt" | cksum)
  folder=$root/build/probe-${sum%% *}
  mkdir -p "$folder"
  (
    flock 9
    [[ -e $folder/log ]] || cmake -S "$root/cmake/probe" -B "$folder" >"$folder/log" 2>&1 || true
  ) 9>"$folder/lock"
  echo "$folder/found"
}

machine_has() { grep -qsx "$1" "$(probe)"; }

# use_toolchain tools|tests [TREE]: the machine's Kokkos and MPI if it has them, and else private ones.
# Sets `variant`, which keeps their build folders apart, `preset`, `options`, and `warnings`, which
# are errors only with a compiler that we know.
# shellcheck disable=SC2034 # the scripts read `preset`
use_toolchain() {
  options=() warnings=()
  if machine_has "Kokkos and MPI"; then
    machine_has "$1" || use_small_libraries
    variant=$1 preset=release
    [[ $1 == tests ]] || options+=(-DSelvage_ENABLE_TESTS=OFF)
    ! machine_has kernels || options+=(-DSelvage_ENABLE_KOKKOS_KERNELS=ON)
    ! machine_has hdf5 || options+=(-DSelvage_ENABLE_HDF5=ON)
  else
    use_private_toolchain "${2:-build}"
  fi
}

# shellcheck disable=SC2034
use_private_toolchain() {
  use_tree "$1"
  use_kokkos openmp
  variant=private preset=strict options=(-DSelvage_ENABLE_HDF5=ON)
  warnings=("-DCMAKE_CXX_FLAGS=$strict_flags")
}

# use_hdf5 tools|tests [TREE]: the same, for what needs a parallel HDF5.
use_hdf5() {
  if machine_has hdf5; then use_toolchain "$@"; else use_private_toolchain "${2:-build}"; fi
}

# use_kernels tools|tests [TREE]: the same, for what needs Kokkos Kernels.
# shellcheck disable=SC2034
use_kernels() {
  if machine_has kernels; then
    use_toolchain "$@"
  else
    use_tree "${2:-build}"
    use_kokkos serial
    variant=kernels preset=strict options=(-DSelvage_ENABLE_KOKKOS_KERNELS=ON)
    warnings=("-DCMAKE_CXX_FLAGS=$strict_flags")
  fi
}

# configure PRESET [OPTION...]: sets `build` to the preset's folder, and makes it if need be.
configure() {
  build=$root/build/$1-$variant
  mkdir -p "$build"
  (
    flock 9
    [[ $(cat "$build/arguments" 2>/dev/null) != "$* ${tree:-}" ]] || exit 0
    in_tree cmake -S "$root" -B "$build" --fresh --preset "$@" && echo "$* ${tree:-}" >"$build/arguments"
  ) 9>"$build/lock" >&2 </dev/null || die "CMake could not configure $build"
}

# compile TARGETS [NATIVE OPTION...]: is silent if no source has changed since it last built them.
compile() {
  local stamp=$build/built-${1// /-} targets
  read -ra targets <<<"$1"
  (
    flock 9
    cd "$root" || exit
    [[ ! -e $stamp || -n $(find "$build/arguments" ./* -path ./build -prune -o -newer "$stamp" -print -quit) ]] || exit 0
    touch "$stamp.begun"
    in_tree cmake --build "$build" --target "${targets[@]}" -- "${@:2}" && mv "$stamp.begun" "$stamp"
  ) 9>"$build/lock" >&2 </dev/null || die "the build of $1 failed"
}

# The two builds of scripts/test, which lanes use too.
use_test_build() {
  use_toolchain tests
  configure quick "${options[@]}" "${warnings[@]}"
}

# Debian builds Kokkos Kernels for another Kokkos, so with that the algebra has a build of its own.
use_algebra_test_build() {
  use_kernels tests
  configure quick "${options[@]}" "${warnings[@]}" -DSelvage_ENABLE_TOOLS=OFF
}

# run_tests [CTEST OPTION...]
run_tests() {
  in_tree ctest --test-dir "$build" --output-on-failure --no-tests=error --parallel $((2 * cores)) "$@"
}

has_mpi() { grep -qx 'Selvage_ENABLE_MPI:BOOL=ON' "$build/CMakeCache.txt"; }

# launch RANKS PROGRAM [ARGUMENT...]: runs a program that was built, and shares out the cores. Each
# rank runs it under the command in `under`, if there is one.
under=()
launch() {
  local ranks=$1 program=$build/bin/$2 mpiexec=() verdict status=0
  shift 2
  export OMP_NUM_THREADS=${OMP_NUM_THREADS:-$((cores > ranks ? cores / ranks : 1))}
  if ((ranks == 1)); then
    export OMP_PROC_BIND=${OMP_PROC_BIND:-spread} OMP_PLACES=${OMP_PLACES:-threads}
  else
    export OMP_PROC_BIND=${OMP_PROC_BIND:-false}
  fi

  # Open MPI would bind all of a rank's threads to one core, and refuse more ranks than cores.
  if [[ $OMP_NUM_THREADS != 1 ]]; then
    export OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none
  fi
  export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  ((EUID != 0)) || export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  [[ ! -t 2 ]] || export SELVAGE_PROGRESS=1

  if has_mpi; then
    mpiexec=("$(sed -n 's/^MPIEXEC_EXECUTABLE:[A-Z]*=//p' "$build/CMakeCache.txt")" -n "$ranks")
  elif ((ranks > 1)); then
    refuse "a build without MPI has one rank"
  fi
  verdict=$(mktemp "$build/status.XXXXXX")
  in_tree "${mpiexec[@]}" "$root/scripts/lib/rank.sh" "$verdict" "${under[@]}" "$program" "$@" || status=$?
  [[ $status != 0 || ! -s $verdict ]] || status=$(tail -n 1 "$verdict")
  rm "$verdict"
  return "$status"
}

# read_ranks DEFAULT: sets `ranks` from RANKS.
read_ranks() {
  ranks=${RANKS:-$1}
  [[ $ranks =~ ^[1-9][0-9]{0,5}$ ]] || refuse "RANKS must be a whole number from 1 to 999999"
}
