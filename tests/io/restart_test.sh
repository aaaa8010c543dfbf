#!/usr/bin/env bash
# restart_test.sh EXAMPLE COMMAND...: the example stops, and goes on with another number of ranks.
set -euo pipefail
example=$1
shift
# shellcheck source=tests/support/expect.sh
source "$(dirname "$0")/../support/expect.sh"

if [[ $example == advection ]]; then
  ranks=2 expect 0 out 2 '^Levels' 32 --save "$folder/unbroken"
  mv "$folder/out" "$folder/printed"
  ranks=3 expect 0 out 0 '' 32 --stop 31 --save "$folder/state"
  ranks=1 expect 0 out 0 '' --load "$folder/state" --stop 60 --save "$folder/state"
  ranks=2 expect 0 out 2 '^Levels' --load "$folder/state" --save "$folder/state"
  diff "$folder/printed" "$folder/out"
  cmp "$folder/unbroken" "$folder/state"
else
  ranks=3 expect 0 out 1 '^ +40 ' --steps 40 --save "$folder/state"
  last=$(tail -n 1 "$folder/out")
  ranks=2 expect 0 out 1 "^$last$" --load "$folder/state"
  diff <(tail -n 1 "$(dirname "$0")/../../examples/melt/melt.txt") <(tail -n 1 "$folder/out")
  expect 2 err 1 "before the file's step, 40" --load "$folder/state" --steps 39
fi
expect 2 err 1 "^$example: .*absent.*No such file" --load "$folder/absent"
