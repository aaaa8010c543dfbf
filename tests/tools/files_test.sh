#!/usr/bin/env bash
# files_test.sh COMMAND...: checks selvage-halo's --save and --load.
set -euo pipefail
# shellcheck source=tests/support/expect.sh
source "$(dirname "$0")/../support/expect.sh"

file="$folder/a: <b>.vtkhdf"
line=(--grid 8 --ghost 3 --boundary open --json)
ranks=3 expect 0 out 1 '"checksum":4304,"wrong":0' "${line[@]}" --box 2 --save "$file"
ranks=1 expect 0 out 1 '"checksum":4304,"wrong":0' "${line[@]}" --box 2 --load "$file"
expect 0 out 1 '"wrong":0' "${line[@]}" --box 3 --op sum --load "$file" --save "$file"
expect 0 out 1 '"wrong":0' "${line[@]}" --box 5 --load "$file"
expect 2 err 1 '^selvage-halo: .*no level with the domain' --grid 9 --load "$file"
expect 2 err 1 'would replace the file to load' --grid 8 --load "$file" --picture "$file"

# These values are not the formula's, so the check finds them wrong.
expect 1 out 1 '"wrong":[1-9]' --grid 6,4 --json --load "$(dirname "$0")/../io/fixtures/version1.vtkhdf"

cp "$(dirname "$0")/fixtures/three_boxes" "$folder/boxes"
expect 2 err 1 'would replace the layout' --layout "$folder/boxes" --save "$folder/./boxes"
# The error is all that a file of another kind makes the program print.
expect 2 err 1 '^selvage-halo: .*not an HDF5 file' --grid 8 --load "$folder/boxes"
[[ $(cat "$folder/err") != *HDF5-DIAG* ]]
