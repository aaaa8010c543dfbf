# shellcheck shell=bash
# The rooms of comm, and what each may include besides itself and the lower layers.

declare -A may_include=(
  [words]="" [transport]=words [pattern]=words [engine]=words
  [program]="words pattern engine" [setup]="words transport pattern"
  [runtime]="words transport pattern engine program setup")
for front in halo exchange index lattice levels particles redistribution; do
  may_include[$front]="${may_include[runtime]} runtime"
done

# Public headers keep the paths that they were released with. "words" are the plain types of options
# and results, which every room speaks of.
declare -A public_headers=(
  [words]="boundary coarse_store config exchange_cost field_roles index_list level_operators operation
    options particle_errors region_tag selection shear"
  [transport]="buffers communicator devices pending_reduction" [pattern]="globes pattern seams"
  [setup]="cartesian_layout gather_layout gather_levels" [engine]=level_cells
  [runtime]="packer pending_exchange" [halo]=halo [exchange]=exchange [index]=index_halo
  [lattice]=lattice_halo [levels]="flux_register level_halo regrid" [redistribution]=redistribution
  [particles]="migration particle_fields particle_halo pending_migration router")

# room_of PATH: sets `room`, for a file or for what an #include names. It is empty if there is none.
room_of() {
  local each
  room=
  if [[ $1 =~ (^|^comm/src/|selvage/comm/detail/)([a-z]+)/[a-z_]+\.[ch]pp$ ]]; then
    room=${BASH_REMATCH[2]}
  elif [[ $1 =~ selvage/comm/([a-z_]+)\.hpp ]]; then
    for each in "${!public_headers[@]}"; do
      [[ " ${public_headers[$each]} " != *" ${BASH_REMATCH[1]}"[[:space:]]* ]] || room=$each
    done
  fi
}

# Names each file of comm that is in no room, and each include that its room may not have.
check_rooms() {
  local file own included status=0
  while read -r file; do
    room_of "$file"
    own=$room
    if [[ -z $own || ! -v may_include[$own] ]]; then
      say "$file is in none of comm's rooms" && status=1
      continue
    fi
    while read -r included; do
      room_of "$included"
      [[ -n $room && " $own ${may_include[$own]} " == *" $room "* ]] && continue
      say "$file, in $own, may not include $included" && status=1
    done < <(sed -nE 's/^ *# *include *("([^"]+)"|<(selvage\/comm[/.][^>]+)>).*/\2\3/p' "$file")
  done < <(find comm/src comm/include/selvage/comm -type f)
  return "$status"
}
