#!/usr/bin/env bash
# printed_test.sh FILE COMMAND...: the command must succeed, and print just what the file holds.
set -euo pipefail
"${@:2}" | diff "$1" -
