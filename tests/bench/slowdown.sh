#!/bin/bash
# The extra CPU time of real programs under each profiler. Runs that follow each other differ by
# more than that, so the variants start together on one processor, and share its every mood.
# shellcheck source=tests/bench/common.sh
. "$(dirname "$0")/common.sh"

mapfile -t names < <(able plain floor sampler gperftools perf)
"$REAL" prepare
for file in "$ROOT"/lib/signal/{unwind,derive,output,writer,drain,text,waits,weights}.c; do
    echo "#include \"$file\""
done | gcc -E -D_GNU_SOURCE -I"$ROOT/lib" -x c - -o source.i

# run PROGRAM NAME: waits at the gate, since perf is slow to start.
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

# Prints "NAME seconds plain_seconds floor_seconds samples" for each variant.
one_round() {
    exec 9>gate
    flock 9
    for name in $(shuf -e "${names[@]}"); do run "$1" "$name" & done
    sleep 1
    flock -u 9
    wait
    for name in "${names[@]:1}"; do
        echo "$name $(cat "$name.time") $(cat plain.time) $(cat floor.time 2>/dev/null || echo 0)" \
            "$([ "$name" = floor ] || samples_in "$name")"
    done
}

echo "slowdown at 1 ms, in points, and in microseconds for each sample taken"
for program in sqlite3 python3 xz cc1; do
    for processor in $(seq 0 $(($(nproc) < 4 ? $(nproc) - 1 : 3))); do
        (
            mkdir "$program$processor" && cd "$program$processor" && ln -s ../input ../source.i .
            taskset -pc "$processor" $BASHPID >/dev/null
            for _ in $(seq "${REPEATS:-15}"); do one_round $program; done >rounds
        ) &
    done
    wait
    of() { cat "$program"?/rounds | awk -v name="$1" "\$1 == name { print $2 }" | spread "$3"; }
    for name in "${names[@]:1}"; do
        printf '  %-8s %-11s %s' $program "$name" "$(of "$name" '100 * ($2 / $3 - 1)' %.2f)"
        if grep -q "^$name .* 0$" "$program"?/rounds; then
            printf '; it took no samples'
        elif [ "$name" != floor ]; then
            printf '; %s us' "$(of "$name" '1e6 * ($2 - $3) / $5' %.1f)"
        fi
        [ "$name${names[1]}" != samplerfloor ] ||
            printf '; over the empty handler %s' "$(of "$name" '100 * ($2 - $4) / $3' %.2f)"
        echo
    done
done
