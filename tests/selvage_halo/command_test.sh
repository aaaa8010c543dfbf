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
