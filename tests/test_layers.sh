#!/usr/bin/env bash
# Each folder of src/ includes only itself and the rows above its own. The command, the examples and the public
# headers include no folder of src/, and zeroset.h includes every public header.
set -euo pipefail
cd "$(dirname "$0")/.."

layers=(base formats graph source tape backend passes field "surface draw" "render plot check mesh bake export")

declare -A row
for index in "${!layers[@]}"; do
    for folder in ${layers[index]}; do
        row[$folder]=$index
    done
done

status=0
fault() {
    echo "$1"
    status=1
}

for folder in src/*/; do
    [[ -v row[$(basename "$folder")] ]] || fault "$folder is in no layer"
done

while IFS=: read -r file line included; do
    included=${included#*[\"<]}
    included=${included%/}
    IFS=/ read -r top own _ <<<"$file"
    if [[ $included == .. ]]; then
        fault "$file:$line: includes by a relative path"
    elif [[ ! -v row[$included] ]]; then
        continue
    elif [[ $top != src ]] || { [[ $own != "$included" ]] && ((row[$included] >= row[$own])); }; then
        fault "$file:$line: may not include $included/"
    fi
done < <(grep -rnoE --include='*.[ch]' '^ *# *include *["<][a-z.]+/' -s src cli examples include)

for header in include/zeroset/*.h; do
    [[ $header == */zeroset.h ]] || grep -qF "<${header#include/}>" include/zeroset/zeroset.h ||
        fault "zeroset.h does not include $header"
done
exit $status
