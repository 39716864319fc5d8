# shellcheck shell=bash
# Completion for smscope. Commands, options and devices come from the program, so they never go stale.

_smscope() {
    local program=$1 current=$2 previous=$3 words=() word
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ $word == -* ]] && break
        [[ ! $word =~ ^[a-z]+$ ]] || words+=("$word")
    done
    # What follows -- is the recorded program's own.
    [[ " ${COMP_WORDS[*]:1:COMP_CWORD-1} " != *" -- "* ]] || return 0

    local choices
    if [[ $previous == --device ]]; then
        choices=$("$program" devices --names 2>/dev/null)
    elif [[ $current == -* ]]; then
        choices=$("$program" "${words[@]}" --help 2>/dev/null | grep -E '^ +-' | grep -oE -- '--[a-z][a-z-]*')
    elif [[ $previous == -* ]]; then
        # An option's choices stand in braces, or are a list that ends its description.
        choices=$("$program" "${words[@]}" --help 2>/dev/null | grep -E -- "^ +$previous " |
            grep -oE '\{[a-z,]+\}|(  |: )[a-z]+(, [a-z]+)+( or [a-z]+)?$' | sed 's/ or / /' | tr '{},:' ' ')
    else
        choices=$("$program" "${words[@]}" --help 2>/dev/null |
            awk 'tolower($0) ~ /^subcommands:/ { on = 1; next } /^[^ ]/ { on = 0 } on && /^  [a-z]/ { print $1 }')
    fi
    read -ra COMPREPLY <<<"$(compgen -W "$choices" -- "$current" | sort -u | tr '\n' ' ')"
}

complete -o default -F _smscope smscope
