#!/usr/bin/env bash
# cg_test.sh COMMAND...: checks what the cg example prints, and its exit status.
set -euo pipefail
# shellcheck source=tests/support/expect.sh
source "$(dirname "$0")/../support/expect.sh"

# matrix SYMMETRY LINE...
matrix() { printf '%s\n' "%%MatrixMarket matrix coordinate real $1" "${@:2}" >"$folder/a.mtx"; }

expect 0 out 1 '^64000 rows .* passed$'
expect 0 out 1 '^usage: cg \[FILE\]$' --help
matrix symmetric '1 1 1' '1 1 4'
expect 0 out 1 ' 1 iterations.* passed$' "$folder/a.mtx"
matrix general '2 2 3' '1 1 4' '2 1 1' '2 2 4'
expect 2 err 1 '^cg: .*symmetric matrix, but entry \(2, 1\) is 1 and entry \(1, 2\) is 0$' "$folder/a.mtx"
matrix symmetric '2 2 3' '1 1 1' '2 1 -5' '2 2 2'
expect 2 err 1 '^cg: .*not positive definite$' "$folder/a.mtx"
matrix symmetric '2000000000 2000000000 1' '1 1 1'
expect 2 err 1 '^cg: .*entry \(2, 2\) is 0$' "$folder/a.mtx"
matrix symmetric '2 2 3' '1 1 4'
expect 2 err 1 '^cg: .*a.mtx: line 3: the file ends after 1 of its 3 entries$' "$folder/a.mtx"
