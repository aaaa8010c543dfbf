#!/usr/bin/env bash
# outside_projects.sh CHECKOUT: builds and runs projects that depend on Selvage, away from CHECKOUT.
set -euo pipefail
checkout=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
export PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe

quietly() { "$@" >log 2>&1 || { cat log && echo "failed: $*" && exit 1; }; }

# build FOLDER SOURCE OPTION...: unoptimised, which is quickest.
build() {
  echo "Building $1"
  quietly cmake -B "$1" -S "$2" -DCMAKE_BUILD_TYPE=None -DCMAKE_UNITY_BUILD=ON \
    -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "${@:3}"
  quietly cmake --build "$1"
}

# lacks PATTERN PATH...: no text file there matches.
lacks() { ! grep -rIE -e "$1" "${@:2}" || { echo "failed: that has '$1'" && exit 1; }; }

# refused TEXT SOURCE OPTION...: configuring fails, and says so.
refused() {
  if cmake --fresh -B refused -S "${@:2}" >log 2>&1 || [[ $(tr -s ' \n' ' ' <log) != *"$1"* ]]; then
    cat log && echo "failed: no error says '$1'" && exit 1
  fi
}

leaks='(^|[ ";])-(W[a-km-z]|march|ffp-contract|mprfchw)'
no_mpi=-DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON

echo "Making the source archive"
quietly cmake -B archive -S "$checkout" -DSelvage_ENABLE_TESTS=OFF
quietly cmake --build archive --target package_source
mkdir source
tar -xf archive/selvage-*.tar.gz -C source --strip-components=1
[[ ! -e source/build && ! -e source/.git ]]
cp -r source/tests/package projects
refused "configure with -DSelvage_ENABLE_MPI=OFF" source "$no_mpi"
refused "Install Kokkos 4.5 or newer" source -DCMAKE_DISABLE_FIND_PACKAGE_Kokkos=ON
refused "is serial, but a Selvage with MPI" source -DSelvage_ENABLE_HDF5=ON -DHDF5_C_COMPILER_EXECUTABLE=/usr/bin/h5cc

build shared source -DBUILD_SHARED_LIBS=ON -DSelvage_ENABLE_KOKKOS_KERNELS=ON -DSelvage_ENABLE_HDF5=ON \
  -DSelvage_ENABLE_TESTS=OFF -DSelvage_ENABLE_EXAMPLES=OFF -DCMAKE_CXX_FLAGS=-Wall
quietly cmake --install shared --prefix first
rm -r shared
mv first "moved prefix"
mv source repository
lacks "$work|$checkout" "moved prefix"
lacks "$leaks" "moved prefix"/lib*/cmake
quietly mpiexec -n 2 "moved prefix/bin/selvage-halo" --grid 16,16 --box 4

installed=(projects/installed "-DSelvage_ROOT=$work/moved prefix")
for component in "" algebra io; do
  build "moved-${component:-all}" "${installed[@]}" "-Dcomponent=$component"
  quietly mpiexec -n 2 "moved-${component:-all}/app"
done
build tutorial repository/examples/tutorial "${installed[1]}"
mpiexec -n 2 tutorial/fill 2>log | diff repository/examples/tutorial/fill.txt -
build moved-core "${installed[@]}" -Dcomponent=core "$no_mpi" -DCMAKE_DISABLE_FIND_PACKAGE_KokkosKernels=ON
quietly moved-core/app
lacks "$leaks" moved-*/compile_commands.json
lacks openmpi moved-core/build.ninja
lacks HDF5_C_ moved-algebra/CMakeCache.txt
refused "Put its mpicxx on the PATH" "${installed[@]}" -Dcomponent=comm "$no_mpi"
refused "Add the prefix of Kokkos" "${installed[@]}" -DCMAKE_DISABLE_FIND_PACKAGE_Kokkos=ON
refused "Kokkos Kernels was not found" "${installed[@]}" -DCMAKE_DISABLE_FIND_PACKAGE_KokkosKernels=ON
refused "HDF5 1.10.7 or newer was not found" "${installed[@]}" -DCMAKE_DISABLE_FIND_PACKAGE_HDF5=ON
refused "Choose from core, containers" "${installed[@]}" -Dcomponent=halo

quietly git -C repository init --initial-branch=main
quietly git -C repository add .
quietly git -C repository -c user.name=Selvage -c user.email= commit -m Selvage
build fetched projects/fetched "-Durl=file://$work/repository" -DSelvage_ENABLE_MPI=OFF "$no_mpi"
quietly fetched/core
quietly fetched/comm
[[ $(ctest --test-dir fetched --show-only) == *"Total Tests: 0"* && ! -e fetched/CPackConfig.cmake ]]
lacks "$leaks" <(grep '"command".*/\(core\|comm\)\.dir/' fetched/compile_commands.json)

quietly cmake --install fetched --prefix static
rm -rf fetched repository
[[ -n $(find static -name libselvage_comm.a) ]]
installed=(projects/installed "-DSelvage_ROOT=$work/static")
build static-comm "${installed[@]}" -Dcomponent=comm "$no_mpi"
quietly static-comm/app
refused "-DSelvage_ENABLE_KOKKOS_KERNELS=ON" "${installed[@]}" -Dcomponent=algebra
refused "-DSelvage_ENABLE_HDF5=ON" "${installed[@]}" -Dcomponent=io
