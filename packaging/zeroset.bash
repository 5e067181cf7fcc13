# shellcheck shell=bash
# Completion for zeroset in bash. Commands, options and choices come from --help.
_zeroset() {
    local program=${1/#\~/$HOME} word=$2 previous=$3 offers=
    if ((COMP_CWORD == 1)); then
        offers=$("$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
    elif [[ $word == -* ]]; then
        offers=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -En 's/^  (-., )?(--[a-z0-9-]+).*/\2/p')
    elif [[ $previous =~ ^--[a-z0-9-]+$ ]]; then
        offers=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
            sed -En "s/^  $previous ([a-z0-9]+\|[a-z0-9|]+).*/\1/p" | tr '|' ' ')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$offers" -- "$word")
}
complete -o default -F _zeroset zeroset
