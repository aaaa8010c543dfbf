#!/usr/bin/env bash
# device_compiler.sh BACKEND HEADERS COMPILER ARGUMENT...: runs a host compiler's command with a
# device compiler in its place, and with HEADERS first on the include path.
set -euo pipefail
backend=$1 headers=$2
shift 3

case $backend in
  CUDA)
    arguments=()
    for argument; do
      case $argument in
        -O*) ;;
        -f* | -m* | -pthread | -W*) arguments+=("-Xcompiler=$argument") ;;
        *) arguments+=("$argument") ;;
      esac
    done
    exec /cuda/bin/nvcc -x cu -arch=sm_90 --extended-lambda -Werror all-warnings \
      -isystem "$headers" "${arguments[@]}"
    ;;
  HIP)
    HIP_PLATFORM=amd exec hipcc -x hip --offload-arch=gfx90a -O0 -Werror -isystem "$headers" "$@"
    ;;
  SYCL)
    exec /oneapi/bin/icpx -fsycl -O0 -isystem "$headers" "$@"
    ;;
esac
