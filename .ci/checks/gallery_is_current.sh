#!/usr/bin/env bash
# docs/shapes.md says what the shape library's comments say, and each shape has its picture.
set -euo pipefail
root=$(dirname "$0")/../..
"$root/scripts/gallery" --text "$1" | diff "$root/docs/shapes.md" -
diff <("$1" shapes --json | jq -r '.shapes[].unique_name + ".png"' | sort) \
    <(find "$root/docs/gallery" -type f -printf '%f\n' | sort)
