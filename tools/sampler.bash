# Bash completion for sampler. Commands and options come from its --help, so they are never stale.

_sampler_offer() {
    mapfile -t COMPREPLY < <(compgen "$@" -- "$current")
}

_sampler_functions() {
    "$program" report --flat --min 0.1 2>/dev/null | awk 'listed { print $5 } / function$/ { listed = 1 }'
}

# Completes the value of option $1, which takes $2.
_sampler_value() {
    case $1 in
    --by) _sampler_offer -W 'thread process program host module line label:' ;;
    --clock) _sampler_offer -W 'auto itimer wall' ;;
    --start) _sampler_offer -W 'now manual' ;;
    --toggle) _sampler_offer -W 'USR1 USR2' ;;
    --format) _sampler_offer -W "$(sed -n 's/^  --format FORMAT//p' <<<"$help" | sed 's/,\| or / /g')" ;;
    *)
        case $2 in
        FILE) _sampler_files -f ;;
        DIR) _sampler_files -d ;;
        FUNCTION | PATTERN) _sampler_function ;;
        esac
        ;;
    esac
}

# Names come from a profile, so they must not pass through compgen -W, which expands its words.
_sampler_function() {
    local name
    while IFS= read -r name; do
        [[ $name == "$current"* && $name != *[^[:alnum:]_.:+@]* ]] && COMPREPLY+=("$name")
    done < <(_sampler_functions)
}

_sampler_files() {
    compopt -o filenames 2>/dev/null
    _sampler_offer "$1"
}

_sampler() {
    local program=${1/#\~/$HOME} current=$2 previous=$3 command=${COMP_WORDS[1]} help takes
    COMPREPLY=()

    if ((COMP_CWORD == 1)); then
        _sampler_offer -W "--help --version $("$program" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')"
        return
    fi
    if [[ $command == record && " ${COMP_WORDS[*]:0:COMP_CWORD-1} " == *" -- "* ]]; then
        _sampler_files -f
        return
    fi

    help=$("$program" "$command" --help 2>/dev/null) || return
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $previous == -o ]] && previous=--output
    takes=$(awk -v option="$previous" '/^  -/ { sub(/^  (-., )?/, "") }
        $1 == option && $2 ~ /^[A-Z|=]+$/ && /^--/ { print $2 }' <<<"$help")
    if [[ $takes ]]; then
        _sampler_value "$previous" "$takes"
    elif [[ $current == -* ]]; then
        _sampler_offer -W "--help $(sed -n 's/^  \(-., \)\?\(--[a-z-]\+\).*/\2/p' <<<"$help")"
    elif [[ $command == record || $command == compare ]]; then
        _sampler_files -c
    elif [[ $command == annotate && $COMP_CWORD == 2 ]]; then
        _sampler_function
    else
        _sampler_files -f
    fi
}

complete -F _sampler sampler
