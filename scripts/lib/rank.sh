#!/usr/bin/env bash
# rank.sh FILE PROGRAM [ARGUMENT...]: runs one rank. Statuses 1 and 2 are a program's own verdict
# and go to FILE, because mpiexec would answer them with a notice that buries the program's message.
"${@:2}"
status=$?
((status == 1 || status == 2)) || exit "$status"
echo "$status" >>"$1"
