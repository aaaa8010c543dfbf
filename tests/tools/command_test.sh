#!/usr/bin/env bash
# command_test.sh COMMAND...: checks what selvage-halo prints, and its exit status.
set -euo pipefail
# shellcheck source=tests/support/expect.sh
source "$(dirname "$0")/../support/expect.sh"

keys='"boxes":4,"cells":8,"ranks":.,"threads":[0-9]+,"nonzero":16,"checksum":4304,"wrong":0,'
keys+='"plan_seconds":[^,]+,"exchange_seconds":[^,]+,"messages":[0-9]+,"bytes":[0-9]+'
expect 0 out 1 "^\{$keys\}$" --grid 8 --box 2 --ghost 3 --boundary open --json
expect 0 out 1 'passed: 0 wrong cells' --grid 8,8
expect 0 out 1 '--faces-only' --help
expect 2 err 1 '^selvage-halo: ' --ghost wide
expect 2 err 1 '^selvage-halo: two\?lines: cannot be read' --layout $'two\nlines'
expect 2 out 0 '' --layout /dev/null --json

expect 0 out 1 'passed' --grid 8,8 --box 4 --picture "$folder/a <b>.svg"
grep -q '^</svg>$' "$folder/a <b>.svg"
expect 2 err 1 'absent/p.svg: cannot be written: No such' --grid 8 --picture "$folder/absent/p.svg"
expect 2 err 1 'cannot be written: No space' --grid 8 --picture /dev/full
cp "$(dirname "$0")/fixtures/three_boxes" "$folder/boxes"
expect 2 err 1 'would replace the layout' --layout "$folder/boxes" --picture "$folder/./boxes"
expect 2 err 1 'whole number' --ghost wide --picture "$folder/boxes"
cmp "$(dirname "$0")/fixtures/three_boxes" "$folder/boxes"
