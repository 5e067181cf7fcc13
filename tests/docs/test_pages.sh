#!/usr/bin/env bash
# test_pages.sh ZEROSET [PAGE...]: runs the manual.
# A block that starts with its name, as "// NAME.glsl" or "# NAME.sh", is saved. In a console block, each
# "$ " line is run; it must succeed unless the next asks "echo $?", and print each line shown under it.
# Every C block must compile. A command that asks pkg-config for the library runs only with ZEROSET_INSTALLED set.
# With ZEROSET_PICTURES set to a folder, the PNGs that the commands write are kept there.
set -euo pipefail
shopt -s nullglob
root=$(realpath "$(dirname "$0")/../..")
build=$(realpath "$(dirname "$1")")
PATH=$build:$PATH
shift
(($#)) || set -- "$root"/README.md "$root"/docs/*.md
mapfile -t pages < <(realpath "$@")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
    printf '%s: %s\n%s\n' "$page" "$1" "$output"
    exit 1
}

run_page() {
    local line kind='' file='' output='' status=0
    while IFS= read -r line; do
        if [[ $line == '```'* ]]; then
            ((status == 0)) || fail "exit status $status"
            kind=${line#'```'} file=''
        elif [[ $kind && ! $file && $line =~ ^(//|#)\ ([a-z0-9-]+\.(glsl|c|sh))$ ]]; then
            file=${BASH_REMATCH[2]}
            echo "$line" >"$file"
        elif [[ $file ]]; then
            printf '%s\n' "$line" >>"$file"
        elif [[ $kind == console && $line == '$ echo $?' ]]; then
            output=$status status=0
        elif [[ $line == '$ zeroset view '* ]]; then
            continue # .ci/checks/live_window.py has a display for it
        elif [[ $line == '$ '*pkg-config* && ! ${ZEROSET_INSTALLED:-} ]]; then
            kind=skipped # until .ci/checks/installation.sh runs the page
        elif [[ $kind == console && $line == '$ '* ]]; then
            ((status == 0)) || fail "exit status $status"
            output=$(bash -o pipefail -c "${line#'$ '}" 2>&1 </dev/null) || status=$?
        elif [[ $kind == console && $line != ... ]]; then
            grep -qF -- "${line%' ...'}" <<<"$output" || fail "the output lacks: $line"
        fi
    done <"$page"
}

compile_c_blocks() {
    awk '/^```/ { file = $0 == "```c" ? "line-" NR ".c" : ""; next } file { print >file }' "$page"
    for file in line-*.c; do
        output=$(cc -std=c99 -Wall -Wextra -Werror -I"$root/include" -I"$build/include" -c "$file" 2>&1) ||
            fail "$file does not compile"
    done
}

blocks() {
    # shellcheck disable=SC2016
    sed -n '/^```./,/^```$/p' "$1"
}

for page in "${pages[@]}"; do
    if [[ $page == *.zh.md ]]; then
        diff <(blocks "${page%.zh.md}.md") <(blocks "$page")
        continue
    fi
    cd "$(mktemp -d -p "$scratch")"
    cp -r "$root"/examples/* .
    run_page
    compile_c_blocks
    [[ ! ${ZEROSET_PICTURES:-} ]] || find . -maxdepth 1 -name '*.png' -exec cp {} "$ZEROSET_PICTURES" \;
done
