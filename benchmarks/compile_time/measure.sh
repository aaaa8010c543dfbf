#!/usr/bin/env bash
# measure.sh BUILD [--quick] [--json]: the median times to compile a halo fill and a Kokkos kernel.
set -euo pipefail
build=$1 rounds=11
export CCACHE_DISABLE=1
[[ $* != *--quick* ]] || rounds=3

declare -A microseconds
for ((round = 0; round < rounds; ++round)); do
  for file in fill kernel; do
    find "$build" -name "$file.cpp.o" -delete
    begun=${EPOCHREALTIME//[!0-9]/}
    cmake --build "$build" --target "compile_$file" >/dev/null
    microseconds[$file]+="$((${EPOCHREALTIME//[!0-9]/} - begun))"$'\n'
  done
done

median() { sort -n <<<"${microseconds[$1]%?}" | sed -n "$((rounds / 2 + 1))p"; }
format='compile: a fill %.2f s, a kernel %.2f s, ratio %.2f\n'
[[ $* != *--json* ]] ||
  format='{"case":"fill","fill_seconds":%g,"kernel_seconds":%g,"ratio":%g,"group":"compile"}\n'
LC_ALL=C awk -v format="$format" -v fill="$(median fill)" -v kernel="$(median kernel)" \
  'BEGIN { printf format, fill / 1e6, kernel / 1e6, fill / kernel }'
