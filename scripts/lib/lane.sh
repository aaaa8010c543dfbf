# shellcheck shell=bash
# What the lanes have in common, and the builds that several of them share.

# shellcheck source=scripts/lib/project.sh
source "$(dirname "${BASH_SOURCE[0]}")/project.sh"

# Lanes always use the private toolchain, so that their results do not depend on the machine.
machine_has() { false; }

# usually PART WHOLE: prints the first, or with --full the second.
usually() { if [[ -z ${SELVAGE_FULL:-} ]]; then echo "$1"; else echo "$2"; fi; }

# The tree has no llvm-symbolizer.
export ASAN_SYMBOLIZER_PATH=/usr/bin/addr2line

# Unoptimised, Clang takes half of GCC's time.
clang=-DCMAKE_CXX_COMPILER=clang++

# As users build it, and as scripts/demo does.
use_optimised_build() {
  use_toolchain tests
  configure "$preset" "${options[@]}"
}

# With MPICH, since Open MPI leaves memory behind in plug-ins that it has unloaded, where no
# suppression can name it. MPICH spins while it waits, so more ranks than two cores take minutes.
use_sanitized_build() {
  use_tree check
  use_kokkos serial
  variant=lane
  configure sanitize "$clang" -DMPI_EXECUTABLE_SUFFIX=.mpich \
    "-DSelvage_ENABLE_HDF5=$(usually OFF ON)" -DHDF5_C_COMPILER_EXECUTABLE=/usr/bin/h5pcc.mpich
  export UCX_TLS=self,sm UCX_MEM_EVENTS=no UCX_ERROR_SIGNALS=
  export LSAN_OPTIONS=suppressions=$root/tests/support/leaks.txt:print_suppressions=0
}

# MPICH's ranks spin, so its tests take turns.
run_sanitized_tests() { run_tests --parallel "$cores" "$@"; }
