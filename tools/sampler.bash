# Bash completion for sampler. Commands and options come from its --help, so they are never stale.

_sampler_offer() {
    mapfile -t COMPREPLY < <(compgen "$@" -- "$current")
}

_sampler_files() {
    compopt -o filenames 2>/dev/null
    _sampler_offer "$1"
}

# Names come from a profile, so they must not pass through compgen -W, which expands its words.
_sampler_function() {
    local name
    while IFS= read -r name; do
        [[ $name == "$current"* && $name != *[^[:alnum:]_.:+@]* ]] && COMPREPLY+=("$name")
    done < <(LC_ALL=C COLUMNS=1000 "$program" report --flat --min 0.1 2>/dev/null |
        awk 'column { $0 = substr($0, column); print $1 } / function$/ { column = length - 7 }')
}

# Completes the value of option $1, which takes $2.
_sampler_value() {
    case $1 in
    --by) _sampler_offer -W 'thread process program host module line label:' ;;
    --clock) _sampler_offer -W 'auto perf itimer wall' ;;
    --on) _sampler_offer -W 'cpu elapsed' ;;
    --start) _sampler_offer -W 'now manual' ;;
    --toggle) _sampler_offer -W 'USR1 USR2' ;;
    --format) _sampler_offer -W "$(sed -n 's/^  --format FORMAT//p' <<<"$help" | sed 's/,\| or / /g')" ;;
    *)
        case $2 in
        FILE) _sampler_files -f ;;
        DIR) _sampler_files -d ;;
        PID) _sampler_offer -W "$(cd /proc && echo [0-9]*)" ;;
        FUNCTION | PATTERN) _sampler_function ;;
        esac
        ;;
    esac
    [[ ${COMPREPLY[*]} != *: ]] || compopt -o nospace 2>/dev/null
}

# Completes operand number $1, counted from 0.
_sampler_operand() {
    case $command:$1 in
    record:0 | compare:*) _sampler_files -c ;;
    annotate:0) _sampler_function ;;
    *) _sampler_files -f ;;
    esac
}

_sampler() {
    local program=${1/#\~/$HOME} current=$2 command=${COMP_WORDS[1]} help
    local letter name value word option='' operands=0 options_are_over=''
    local -A long takes
    COMPREPLY=()

    if ((COMP_CWORD == 1)); then
        _sampler_offer -W "--help --version $("$program" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')"
        return
    fi
    help=$("$program" "$command" --help 2>/dev/null) || return
    while IFS=: read -r letter name value; do
        long[$name]=$name long[${letter:-$name}]=$name takes[$name]=$value
    done < <(sed -nE 's/^  ((-.), )?(--[a-z-]+) ([A-Z|=]*).*/\2:\3:\4/p' <<<"$help")

    # Reads the line as the tool would, up to the cursor. Bash makes a word of each = and :.
    for word in "${COMP_WORDS[@]:2:COMP_CWORD-2}"; do
        if [[ $word == [=:] ]]; then
            option=${option:-joined}
        elif [[ $option ]]; then
            option=''
        elif [[ $options_are_over || $word != -?* ]]; then
            operands=$((operands + 1))
            [[ $command == record ]] && options_are_over=yes
        elif [[ $word == -- ]]; then
            options_are_over=yes
        elif [[ ${takes[${long[$word]:-none}]-} ]]; then
            option=${long[$word]}
        fi
    done

    if [[ $option && $option != joined ]]; then
        _sampler_value "$option" "${takes[$option]}"
    elif [[ $current == -* && ! $options_are_over ]]; then
        _sampler_offer -W "--help ${!takes[*]}"
    else
        _sampler_operand "$operands"
    fi
}

complete -F _sampler sampler
