#!/bin/bash
# Python under sampler and under `py-spy record --native`, each asked for 1,000 samples a second.
# CPU time is measured as in slowdown.sh. py-spy stops the program to read it, so real time counts
# too. VERSIONS chooses among "debian" and conda-forge's, such as "3.9 3.14".
# shellcheck source=tests/bench/common.sh
. "$(dirname "$0")/common.sh"

SPY=$("$ROOT/.ci/conda-env" py-spy py-spy)/bin/py-spy
under[py-spy]="$SPY record --native --rate 1000 --format raw --nolineno -o py-spy.folded --"
export PYTHONDONTWRITEBYTECODE=1

# py-spy sometimes fails as the program ends, after it has written its profile.
REGARDLESS=(sh -c '"$@"; true' -)

# accuracy NAME: of the 40/50/10 split, and the share of samples that have Python frames.
accuracy() {
    local words
    read -ra words <<<"${under[$1]}"
    rm -f "$1.folded"
    "${REGARDLESS[@]}" "${words[@]}" "$python" "$ROOT/demo/split.py" 5 200 2>errors | grep '^[a-z]*_function' >truth
    [ "$1" = py-spy ] || sampler export --format folded -o "$1.folded" "$1.prof" 2>errors
    [ -s "$1.folded" ] || { echo "took no samples: $(head -1 errors)" && return 1; }
    awk 'NR == FNR { truth[$1] = $2; seconds += $2; next }
        { all += $NF; if (/<module>|_find_and_load/) in_python += $NF }
        match($0, /(first|second|third)_function/) { seen[substr($0, RSTART, RLENGTH)] += $NF; in_split += $NF }
        END {
            for (name in truth) {
                error = 100 * (seen[name] / in_split - truth[name] / seconds)
                if (error * error > worst) worst = error * error
            }
            printf "split off by %.2f points; %.1f%% of %d samples have Python frames\n",
                sqrt(worst), 100 * in_python / all, all
        }' truth "$1.folded"
}

# run NAME WORK: leaves the program's CPU time, its real time, and the CPU time of all, in NAME.times.
run() {
    local words
    read -ra words <<<"${under[$1]}"
    words=("$BENCH/cpu_time" "$1.all" "${REGARDLESS[@]}" "${words[@]}")
    if [ "$2" = native ]; then
        "$REAL" sqlite3 "${words[@]}" >/dev/null
        echo "$(cat "$1.all") 0" >"$1.own"
    else
        "${words[@]}" "$python" "$ROOT/tests/programs/python/work.py" "$2" 2>/dev/null |
            grep '^[0-9.]* [0-9.]*$' >"$1.own"
    fi
    paste "$1.own" "$1.all" >"$1.times"
}

# together NAME WORK PAIRS, in_turn NAME WORK PAIRS: print the times of a plain run and a profiled one.
together() (
    taskset -pc 0 $BASHPID >/dev/null
    for _ in $(seq "$3"); do
        for name in $(shuf -e plain "$1"); do spawn run "$name" "$2"; done
        await
        paste plain.times "$1.times"
    done
)
in_turn() {
    local name
    for _ in $(seq "$3"); do
        for name in $(shuf -e plain "$1"); do run "$name" "$2"; done
        paste plain.times "$1.times"
    done
}

# more_in COLUMN FILE: in points.
more_in() {
    awk "{ print 100 * (\$($1 + 3) / \$$1 - 1) }" "$2" | spread %.1f
}

# py-spy's cost is large, so it takes fewer pairs to see.
declare -A pairs=([sampler]=${REPEATS:-10} [py-spy]=$(((${REPEATS:-10} + 2) / 3)))

echo "slowdown at 1 ms, in points: of the program's CPU time, of that with the profiler's own, of real time"
together sampler native "${pairs[sampler]}" >cpu
echo "a native program, sqlite3, under sampler: CPU $(more_in 1 cpu)"
for version in ${VERSIONS:-debian 3.14}; do
    python=/usr/bin/python3
    [ "$version" = debian ] || python=$("$ROOT/.ci/conda-env" "python$version" "python=$version")/bin/python3
    "$python" --version
    for name in sampler py-spy; do
        printf '  %-8s ' "$name"
        accuracy "$name" || continue
        for work in calls library; do
            together "$name" $work "${pairs[$name]}" >cpu
            in_turn "$name" $work "${pairs[py-spy]}" >real
            printf '  %-8s %-8s CPU %s; with the profiler %s; real time %s\n' "$name" $work \
                "$(more_in 1 cpu)" "$(more_in 3 cpu)" "$(more_in 2 real)"
        done
    done
done
