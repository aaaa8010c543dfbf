#!/usr/bin/env bash
# same_output_test.sh COMMAND...: runs COMMAND with 1 to 4 in place of the word RANKS. Every run must
# succeed, and print the same.
set -euo pipefail

for ranks in 1 2 3 4; do
  output=$("${@/#RANKS/$ranks}")
  echo "On $ranks ranks: $output"
  [[ -n $output && $output == "${first:=$output}" ]]
done
