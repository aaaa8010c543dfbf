#!/usr/bin/env bash
# full_output_test.sh PROGRAM [ARGUMENT...]: the program must fail, and say why, if its output is lost.
# It runs with no launcher, which would take the output itself.
set -uo pipefail

errors=$("$@" 2>&1 >/dev/full)
status=$?
echo "status $status: $errors"
[[ $status == 2 && $errors == *"the output cannot be written: No space"* ]]
