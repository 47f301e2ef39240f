#!/bin/bash
# The extra CPU time of real programs under each profiler. Runs that follow each other differ by
# more than that, so a pair starts together on one processor, and shares its every mood.
# shellcheck source=tests/bench/common.sh
. "$(dirname "$0")/common.sh"

mapfile -t names < <(able floor sampler gperftools perf)
"$REAL" prepare
for file in "$ROOT"/lib/signal/{unwind,derive,output,writer,drain,text,waits,weights}.c; do
    echo "#include \"$file\""
done | gcc -E -D_GNU_SOURCE -I"$ROOT/lib" -x c - -o source.i

# run PROGRAM NAME: waits at the gate, since perf is slow to start. Its own process is not counted.
run() {
    local timer=(flock -s gate "$BENCH/cpu_time" "$2.time") words
    read -ra words <<<"${under[$2]}"
    if [ "$2" = perf ]; then words+=("${timer[@]}" env); else words=("${timer[@]}" "${words[@]}"); fi
    if [ "$1" = cc1 ]; then
        "${words[@]}" "$(gcc -print-prog-name=cc1)" -quiet -O3 -funroll-all-loops source.i -o -
    else
        "$REAL" "$1" "${words[@]}"
    fi >/dev/null 2>"$2.log"
}

# pair PROGRAM BASE NAME: prints the two names, their CPU seconds, and NAME's samples.
pair() {
    exec 9>gate
    flock 9
    for name in $(shuf -e "$2" "$3"); do spawn run "$1" "$name"; done
    [ "$3" != perf ] || sleep 1
    flock -u 9
    await
    echo "$2 $3 $(cat "$2.time") $(cat "$3.time") $([ "$3" = floor ] || samples_in "$3")"
}

# rounds_on PROCESSOR PROGRAM
rounds_on() {
    mkdir "$2$1" && cd "$2$1" && ln -s ../input ../source.i .
    taskset -pc "$1" $BASHPID >/dev/null
    for _ in $(seq "${REPEATS:-10}"); do
        for name in "${names[@]}"; do pair "$2" plain "$name"; done
        [ "${names[0]}" != floor ] || pair "$2" floor sampler
    done >rounds
}

# of PROGRAM BASE NAME EXPRESSION: over the pairs, in terms of base, used and samples.
of() {
    cat "$1"?/rounds | awk "/^$2 $3 / { base = \$3; used = \$4; samples = \$5; print $4 }" | spread %.1f
}

echo "slowdown at 1 ms, in points, and in microseconds for each sample taken"
for program in sqlite3 python3 xz cc1; do
    for processor in $(seq 0 $(($(nproc) < 4 ? $(nproc) - 1 : 3))); do
        spawn rounds_on "$processor" $program
    done
    await
    for name in "${names[@]}"; do
        printf '  %-8s %-11s %s' $program "$name" "$(of $program plain "$name" '100 * (used / base - 1)')"
        if grep -qE "^plain $name .* [1-9][0-9]*$" "$program"?/rounds; then
            printf '; %s us' "$(of $program plain "$name" '1e6 * (used - base) / samples')"
        elif [ "$name" != floor ]; then
            printf '; it took no samples'
        fi
        [ "$name${names[0]}" != samplerfloor ] ||
            printf '; over the empty handler %s' "$(of $program floor sampler '100 * (used / base - 1)')"
        echo
    done
done
