# shellcheck shell=bash
# A private toolchain, for machines on which CMake finds no Kokkos or MPI: a Debian 13 tree and
# Debian's builds of Kokkos, kept in the user's cache folder and entered with bubblewrap.

cache=${SELVAGE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/selvage}

declare -A tree_packages
tree_packages[build]=g++,cmake,ninja-build,ccache,pkg-config,libopenmpi-dev,openmpi-bin
tree_packages[build]+=,libgtest-dev,libgmock-dev,libcli11-dev,nlohmann-json3-dev,libblas-dev,liblapack-dev
tree_packages[build]+=,libhdf5-openmpi-dev
tree_packages[bench]=${tree_packages[build]},libpetsc-real-dev
tree_packages[check]=${tree_packages[bench]},git,shellcheck,doxygen
tree_packages[check]+=,clang,clang-format,clang-tidy,libclang-rt-dev,libomp-dev
tree_packages[check]+=,hipcc,libamdhip64-dev,mpich,libmpich-dev,libhdf5-dev,libhdf5-mpich-dev

say() { printf 'selvage: %s\n' "$*" >&2; }

refuse() {
  say "$@"
  exit 2
}

# Statuses 1 and 2 belong to the programs that the scripts run.
die() {
  say "$@"
  exit 3
}

# once FOLDER COMMAND...: has COMMAND fill FOLDER, unless an earlier run completed it.
once() {
  local folder=$1
  shift
  [[ -e $folder/.complete ]] && return
  mkdir -p "$cache"
  (
    flock 9
    [[ -e $folder/.complete ]] && exit
    rm -rf --one-file-system "$folder"
    mkdir -p "$folder"
    "$@" "$folder"
    touch "$folder/.complete"
  ) 9>"$folder.lock" >&2 </dev/null
}

need_host_tools() {
  command -v mmdebstrap >/dev/null && command -v bwrap >/dev/null && return
  command -v apt-get >/dev/null ||
    die "install Kokkos and MPI (docs/installing.md): the private toolchain needs a system with apt"
  ((EUID == 0)) || die "first run: sudo apt-get install mmdebstrap bubblewrap uidmap"
  say "installing mmdebstrap and bubblewrap with apt"
  apt-get update -qq >&2
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq mmdebstrap bubblewrap >&2 </dev/null
}

make_tree() {
  local packages=$1 folder=$2 unread
  local settings=(--variant=apt "--include=$packages")
  # As a --dpkgopt, this would send the first packages through a slow filter.
  printf -v unread 'path-exclude=/usr/share/%s/*/*\n' doc info locale man
  settings+=("--essential-hook=echo '$unread' >\"\$1/etc/dpkg/dpkg.cfg.d/unread\"")
  say "installing Debian 13 in $folder (1 to 3 GB, a minute or two) with: ${packages//,/ }"
  if ((EUID == 0)); then
    mmdebstrap --mode=root --skip=setup/mknod "${settings[@]}" trixie "$folder"
  else
    # Going through tar leaves files that the user owns, and so can delete.
    mmdebstrap --mode=unshare "${settings[@]}" trixie - | tar -x -C "$folder" --no-same-owner --exclude='./dev/*'
  fi
}

# use_tree NAME: makes `in_tree` enter the tree "build", "bench" or "check".
use_tree() {
  local packages=${tree_packages[$1]} sum entry
  # Named after its contents, so that a longer package list gets a new tree.
  sum=$(cksum <<<"$packages")
  tree=$cache/$1-${sum%% *}
  need_host_tools
  once "$tree" make_tree "$packages"

  # Only the system's programs are replaced, so the user's files keep their paths.
  enter=(bwrap --die-with-parent --ro-bind "$tree/usr" /usr --ro-bind "$tree/etc" /etc
    --dev-bind /dev /dev)
  for entry in /*; do
    case $entry in
      /usr | /etc | /dev) ;;
      /bin | /sbin | /lib*) [[ ! -e $tree/usr$entry ]] || enter+=(--symlink "usr$entry" "$entry") ;;
      *) enter+=(--bind-try "$entry" "$entry") ;;
    esac
  done
  enter+=(--ro-bind /etc/passwd /etc/passwd --setenv PATH /usr/bin:/usr/sbin)
  enter+=(--setenv CMAKE_GENERATOR Ninja --setenv CMAKE_CXX_COMPILER_LAUNCHER ccache)
  enter+=(--setenv CCACHE_DIR "$cache/ccache" --setenv CCACHE_MAXSIZE 2G --setenv CCACHE_DEPEND 1)
  enter+=(--setenv CCACHE_SLOPPINESS "pch_defines,time_macros")
  # The ranks are all on this machine, so Open MPI is kept off its networks.
  enter+=(--setenv OMPI_MCA_pml "${OMPI_MCA_pml:-ob1}" --setenv OMPI_MCA_btl "${OMPI_MCA_btl:-self,sm}")
  for entry in CC CXX CFLAGS CXXFLAGS LDFLAGS CPATH LIBRARY_PATH LD_LIBRARY_PATH CMAKE_PREFIX_PATH; do
    enter+=(--unsetenv "$entry")
  done
}

enter=(env)
in_tree() { "${enter[@]}" "$@"; }

# unpack FOLDER PACKAGE...: takes Debian packages apart in FOLDER, with package lists of its own.
# They come from the machine's sources, or from those in FOLDER/apt/sources.list if there is one.
unpack() {
  local folder=$1 apt=$1/apt package
  shift
  say "unpacking Debian's $* in $folder"
  mkdir -p "$apt"/{lists/partial,cache,parts}
  touch "$apt/status"
  local settings=(-q -o "Dir::State::Lists=$apt/lists" -o "Dir::State::status=$apt/status"
    -o "Dir::Cache=$apt/cache" -o "APT::Sandbox::User=$(id -un)")
  [[ ! -e $apt/sources.list ]] ||
    settings+=(-o "Dir::Etc::SourceList=$apt/sources.list" -o "Dir::Etc::SourceParts=$apt/parts")
  apt-get "${settings[@]}" update
  (cd "$apt" && apt-get "${settings[@]}" download "$@")
  for package in "$apt"/*.deb; do dpkg-deb -x "$package" "$folder"; done
  rm -r "$apt"
}

# Debian 13 has no Kokkos 4.5 or newer, but unstable has.
unpack_unstable() {
  local keys=$tree/usr/share/keyrings/debian-archive-keyring.gpg mirror
  mirror=$(awk '$1 == "deb" { print $2; exit }' "$tree/etc/apt/sources.list")
  mkdir -p "$1/apt"
  echo "deb [signed-by=$keys] $mirror sid main" >"$1/apt/sources.list"
  unpack "$@"
}

make_small_libraries() {
  command -v apt-get >/dev/null ||
    die "install CLI11, nlohmann-json and GoogleTest, and add them to CMAKE_PREFIX_PATH"
  unpack "$1" libcli11-dev nlohmann-json3-dev libgtest-dev libgmock-dev
}

# For a machine that has Kokkos and MPI, but not what the tools and tests use besides.
use_small_libraries() {
  once "$cache/small-libraries" make_small_libraries
  export CMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH:+$CMAKE_PREFIX_PATH:}$cache/small-libraries/usr
}

make_kokkos_openmp() {
  local folder=$1 libraries name
  unpack_unstable "$folder" libkokkos-dev libkokkos5.2
  libraries=$(echo "$folder"/usr/lib/*-linux-gnu)
  # The package's CMake files name two archives that it omits, and expect to be under /usr.
  for name in algorithms simd; do in_tree ar rc "$libraries/libkokkos$name.a"; done
  sed -i "s|/usr/include/kokkos|$folder&|g" "$libraries/cmake/Kokkos/KokkosTargets.cmake"
}

make_kokkos_serial() {
  unpack_unstable "$1" trilinos-dev libtrilinos-kokkos{,-kernels}-{dev,16.1}
}

# use_kokkos NAME: sets `kokkos` to the prefix of "openmp" (Kokkos 5.2), or of "serial" (Kokkos 4.5
# with Kokkos Kernels, which Debian has for no other).
use_kokkos() {
  once "$cache/kokkos-$1" "make_kokkos_$1"
  kokkos=$cache/kokkos-$1/usr
  enter+=(--setenv CMAKE_PREFIX_PATH "$kokkos" --setenv LD_LIBRARY_PATH "$(echo "$kokkos"/lib/*-linux-gnu)")
}

# install_from_conda PACKAGES FOLDER
install_from_conda() {
  local folder=$2 packages
  read -ra packages <<<"$1"
  command -v micromamba >/dev/null || die "install micromamba, which fetches $1"
  say "installing conda-forge's $1 in $folder"
  micromamba create --yes --quiet --prefix "$folder/conda" --override-channels --channel conda-forge \
    "${packages[@]}"
}

make_amrex() {
  local folder=$1
  install_from_conda amrex=26.10 "$folder"
  # Its configuration turns on a SIMD library that conda-forge does not carry.
  sed -i '/define AMREX_USE_SIMD/d' "$folder/conda/include/AMReX_Config_3D.H"
}

# use_amrex: sets `amrex` to the CMake option that finds the benchmarks' peer.
# shellcheck disable=SC2034 # the scripts read `amrex`
use_amrex() {
  amrex=-DAMReX_ROOT=${AMReX_ROOT:-}
  [[ -z ${AMReX_ROOT:-} ]] || return 0
  once "$cache/amrex" make_amrex
  amrex=-DSelvage_CONDA_AMREX=$cache/amrex/conda
}
