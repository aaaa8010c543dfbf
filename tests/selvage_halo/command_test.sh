#!/usr/bin/env bash
# command_test.sh COMMAND...: checks what selvage-halo prints, and its exit status.
set -euo pipefail
command=("$@")
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT

# expect STATUS STREAM LINES PATTERN ARGUMENT...: LINES lines of the stream match the pattern.
expect() {
  local wanted=$1 stream=$2 lines=$3 pattern=$4 status=0
  shift 4
  "${command[@]}" "$@" >"$folder/out" 2>"$folder/err" || status=$?
  [[ $status == "$wanted" && $(grep -cE -e "$pattern" "$folder/$stream") == "$lines" ]] && return
  echo "selvage-halo $*: wanted status $wanted and $lines of '$pattern', but got $status and:"
  cat "$folder/out" "$folder/err"
  exit 1
}

keys='"boxes":4,"cells":8,"ranks":.,"threads":[0-9]+,"nonzero":16,"checksum":4304,"wrong":0,'
keys+='"plan_seconds":[^,]+,"exchange_seconds":[^,]+,"messages":[0-9]+,"bytes":[0-9]+'
expect 0 out 1 "^\{$keys\}$" --grid 8 --box 2 --ghost 3 --boundary open --json
expect 0 out 1 'passed: 0 wrong cells' --grid 8,8
expect 0 out 1 '--faces-only' --help
expect 2 err 1 '^selvage-halo: ' --ghost wide
expect 2 err 1 '^selvage-halo: two\?lines: cannot be read' --layout $'two\nlines'
expect 2 out 0 '' --layout /dev/null --json
