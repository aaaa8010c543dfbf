# shellcheck shell=bash
# For tests of a command, which is the script's arguments. `folder` is theirs to write in. The
# word RANKS in the command stands for `ranks`.
command=("$@")
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT

# expect STATUS STREAM LINES PATTERN ARGUMENT...: LINES lines of the stream match the pattern.
expect() {
  local wanted=$1 stream=$2 lines=$3 pattern=$4 status=0
  shift 4
  "${command[@]/#RANKS/${ranks:-2}}" "$@" >"$folder/out" 2>"$folder/err" || status=$?
  [[ $status == "$wanted" && $(grep -cE -e "$pattern" "$folder/$stream") == "$lines" ]] && return
  echo "with $*: wanted status $wanted and $lines of '$pattern', but got $status and:"
  cat "$folder/out" "$folder/err"
  exit 1
}
