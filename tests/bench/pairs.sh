# shellcheck shell=bash
# Sourced by the benchmarks that time real programs. Runs that follow each other differ by more than
# a profiler costs, so a pair starts together on one processor, and shares its every mood.
# shellcheck source=tests/bench/common.sh
. "$(dirname "$0")/common.sh"

# The filter that denies perf events slows every system call, so both sides of a pair have it.
under[filtered]="$WORKLOADS/no_perf env"

"$REAL" prepare
for file in "$ROOT"/lib/signal/{unwind/{walker,rules/derive},record/{writer,drain},base/text,clock/weights}.c; do
    echo "#include \"$file\""
done | gcc -E -D_GNU_SOURCE -I"$ROOT/lib" -x c - -o source.i

is_recorder() {
    [[ $1 = perf || $1 = outside ]]
}

# run PROGRAM NAME: waits at the gate, since perf is slow to start. A recorder's own time is kept apart.
run() {
    local timer=(flock -s gate "$BENCH/cpu_time" "$2.time") words
    read -ra words <<<"${under[$2]}"
    if is_recorder "$2"; then
        words=("$BENCH/cpu_time" "$2.all" "${words[@]}" "${timer[@]}" env)
    else
        words=("${timer[@]}" "${words[@]}")
    fi
    if [ "$1" = cc1 ]; then
        "${words[@]}" "$(gcc -print-prog-name=cc1)" -quiet -O3 -funroll-all-loops source.i -o -
    else
        "$REAL" "$1" "${words[@]}"
    fi >/dev/null 2>"$2.log"
    ! is_recorder "$2" || awk "BEGIN { print 100 * ($(cat "$2.all") / $(cat "$2.time") - 1) }" >>"$2.own"
}

# pair PROGRAM BASE NAME: prints the two names, their CPU seconds, and NAME's samples.
pair() {
    local name
    exec 9>gate
    flock 9
    for name in $(shuf -e "$2" "$3"); do spawn run "$1" "$name"; done
    ! is_recorder "$3" || sleep 1
    flock -u 9
    await
    echo "$2 $3 $(cat "$2.time") $(cat "$3.time") $([ "$3" = floor ] || samples_in "$3")"
}

# rounds_on PROCESSOR ROUNDS PROGRAM BASE NAME...
rounds_on() {
    local name
    mkdir -p "$3$1" && cd "$3$1" && ln -sf ../input ../source.i .
    taskset -pc "$1" $BASHPID >/dev/null
    for _ in $(seq "$2"); do
        for name in "${@:5}"; do pair "$3" "$4" "$name"; done
    done >rounds
}

# rounds ROUNDS PROGRAM BASE NAME...: on each of up to four processors.
rounds() {
    for processor in "${PROCESSORS[@]}"; do
        spawn rounds_on "$processor" "$@"
    done
    await
}

# of PROGRAM BASE NAME FORMAT EXPRESSION: over the pairs, in terms of base, used and samples.
of() {
    cat "$1"?/rounds | awk "/^$2 $3 / { base = \$3; used = \$4; samples = \$5; print $5 }" | spread "$4"
}
