#!/usr/bin/env bash
# messages_test.sh COMMAND...: COMMAND compiles does_not_compile.cpp, and must say what that asks for.
set -euo pipefail

output=$("$@" 2>&1) && echo "it compiled" && exit 1
# A compiler also quotes source lines, comments and all.
output=$(grep -E 'error|note' <<<"$output")
status=0
while read -r wanted; do
  [[ $output == *"$wanted"* ]] || { echo "no error says: $wanted" && status=1; }
done < <(sed -n 's|^ *// says: ||p' "$(dirname "$0")/does_not_compile.cpp")
exit "$status"
