# shellcheck shell=bash
# shellcheck disable=SC2154,SC2034 # the variables are those of project.sh

# compile_for_device BACKEND MACRO...: compiles the targets in `wanted`, with `options`, against
# a host build of Kokkos whose configuration headers are shadowed by copies that turn on BACKEND.
compile_for_device() {
  local backend=$1 shadow=$root/build/kokkos-$1 config part
  shift
  if [[ ! -d $shadow ]]; then
    mkdir -p "$shadow/desul/atomics"
    config=$(find "$kokkos" -name KokkosCore_config.h)
    { cat "$config" && printf '#define %s\n' "KOKKOS_ENABLE_$backend" "$@"; } >"$shadow/KokkosCore_config.h"
    { cat "${config%/*}/desul/atomics/Config.hpp" && echo "#define DESUL_ATOMICS_ENABLE_$backend"; } \
      >"$shadow/desul/atomics/Config.hpp"
    for part in Fwd:fwd/Kokkos_Fwd_$backend Declare:decl/Kokkos_Declare_$backend \
      Setup:setup/Kokkos_Setup_${backend/CUDA/Cuda}; do
      { cat "${config%/*}/KokkosCore_Config_${part%:*}Backend.hpp" && echo "#include <${part#*:}.hpp>"; } \
        >"$shadow/KokkosCore_Config_${part%:*}Backend.hpp"
    done
  fi
  variant=$backend
  configure unlinked "${options[@]}" \
    "-DCMAKE_CXX_COMPILER_LAUNCHER=$root/scripts/lib/device_compiler.sh;$backend;$shadow"
  compile "$wanted" -k 0
}
