# Bash completion for sampler, which reads the line itself: see tools/commands/completion.h.

_sampler() {
    local program=${1/#\~/$HOME} current=$2 word joins='' words=() lines

    # Bash makes a word of each = and :, and replaces only what follows the last.
    for word in "${COMP_WORDS[@]:1:COMP_CWORD}"; do
        if [[ $word == +([=:]) || $joins && $word != -* ]] && ((${#words[@]} > 0)); then
            words[-1]+=$word
        else
            words+=("$word")
        fi
        [[ $word == +([=:]) ]] && joins=yes || joins=''
    done
    mapfile -t lines < <("$program" --complete "${words[@]}" 2>/dev/null)

    COMPREPLY=()
    case ${lines[0]-} in
    files) mapfile -t COMPREPLY < <(compgen -f -- "$current") ;;
    folders) mapfile -t COMPREPLY < <(compgen -d -- "$current") ;;
    programs) mapfile -t COMPREPLY < <(compgen -c -- "$current") ;;
    words)
        local typed=${words[-1]#--*=}
        for word in "${lines[@]:1}"; do
            word=${word%%$'\t'*}
            COMPREPLY+=("${word:${#typed}-${#current}}")
        done
        [[ ${COMPREPLY[*]} != *: ]] || compopt -o nospace 2>/dev/null
        return
        ;;
    esac
    compopt -o filenames 2>/dev/null || true
}

complete -F _sampler sampler
