#!/usr/bin/env bash
# Every constant is asked for by name, and the field that it is loaded into is used.
set -euo pipefail
export LC_ALL=C

# Macros join the names, so they are sought in the program. The catalog's own keys have no area.
asked=$(tr -c 'a-z0-9_.' '\n' <"$RIDGE" | grep -F . | sort -u)
# Members that are used, and the names that code looks up directly.
used=$(grep -rhoE '(\.|->)[a-z0-9_]+' src | sed -E 's/^(\.|->)//' | sort -u)

# Constants such as nvlink3_hop_us and mesh_hop_us fill one field, hop_us.
is_used() {
    local name=$1
    until [[ $'\n'$used$'\n' == *$'\n'$name$'\n'* ]]; do
        [[ $name == *_*_* || $name == *_efficiency ]] || return 1
        name=${name#*_}
    done
}

failed=0
for file in catalog/constants/*.yaml; do
    area=$(basename "$file" .yaml)
    while read -r name; do
        if [[ $asked$'\n' != *$area.$name$'\n'* ]] || ! is_used "$name"; then
            echo "no code reads $area.$name"
            failed=1
        fi
    done < <(sed -n 's/^\([a-z0-9_]*\):.*/\1/p' "$file")
done
exit "$failed"
