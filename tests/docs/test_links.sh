#!/usr/bin/env bash
# Each link in the manual leads to a file, and to a heading if it names one.
set -euo pipefail
cd "$(dirname "$0")/../.."
status=0

anchors() {
    sed -nE 's/^#+ //p' "$1" | tr '[:upper:] ' '[:lower:]-' | tr -cd '[:alnum:]_\n-'
}

for page in *.md docs/*.md; do
    while IFS='#' read -r path anchor; do
        target=$(dirname "$page")/${path:-$(basename "$page")}
        if [[ ! -e $target ]] || { [[ $anchor ]] && ! grep -qxF -- "$anchor" <(anchors "$target"); }; then
            echo "$page: a link to $path${anchor:+#$anchor} leads nowhere"
            status=1
        fi
    done < <(grep -oP '\]\((?!https?:)\K[\w./#-]+(?=\))' "$page")
done

exit $status
