#!/usr/bin/env bash
# The manual covers each command, option and header; each command that it shows is one that tests/docs runs;
# and the examples of --help work.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
PATH=$(realpath "$(dirname "$1")"):$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
pages=("$root"/*.md "$root"/docs/*.md)
status=0

fault() {
    echo "$1"
    status=1
}

for header in "$root"/include/zeroset/*.h; do
    grep -qF "${header##*/}" "$root/docs/api.md" || fault "docs/api.md lacks ${header##*/}"
done

cd "$scratch"
cp "$root"/examples/*.glsl .
echo 0,1,2 >points.csv
for command in $(zeroset --help | sed -n '/^Commands:/,/^$/p' | grep -oP '^  \K\w+'); do
    grep -qF "| [\`$command\`](" "$root/docs/commands.md" || fault "docs/commands.md does not list $command"
    grep -HnE "^ *(build/)?zeroset $command( |$)" "${pages[@]}" && fault "no test runs that; put it in a console block"
    help=$(zeroset "$command" --help)
    while read -r option; do
        grep -qE -- "$option([^a-z-]|$)" "$root"/docs/*.md || fault "the manual lacks $option of $command"
    done < <(grep -oP '^  (-\w, )?\K--[a-z-]+\b' <<<"$help")

    [[ $command != view ]] || continue # .ci/checks/live_window.py has a display for it
    while read -r example; do
        [[ $command != render ]] || example+=' --size 16'
        # Status 1 is a finding of check.
        output=$(bash -c "$example" 2>&1 </dev/null) || (($? == 1)) || fault "$example: $output"
    done < <(grep '^  zeroset ' <<<"$help")
done
exit $status
