#compdef zeroset
# Completion for zeroset in zsh. Commands, options and choices come from --help.
local -a offers
if ((CURRENT == 2)); then
    offers=(${(f)"$(${~words[1]} --help | sed -En '/^Commands:/,/^$/s/^  ([a-z]+) +/\1:/p')"})
    _describe command offers
    return
fi

local help=$(${~words[1]} $words[2] --help 2>/dev/null) previous=$words[CURRENT-1]
if [[ $PREFIX == -* ]]; then
    offers=(${(f)"$(sed -En 's/^  (-., )?(--[a-z0-9-]+)( [^ ]+)? */\2:/p' <<<$help)"})
    _describe option offers
    return
fi
if [[ $previous =~ '^--[a-z0-9-]+$' ]]; then
    offers=(${(s:|:)"$(sed -En "s/^  $previous ([a-z0-9]+\|[a-z0-9|]+).*/\1/p" <<<$help)"})
fi
if (($#offers)); then compadd -a offers; else _files; fi
