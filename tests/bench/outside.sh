#!/bin/bash
# Recording from outside, beside `perf record --call-graph dwarf`.
# shellcheck source=tests/bench/pairs.sh
. "$(dirname "$0")/pairs.sh"

[ "$(able outside perf | wc -l)" = 2 ] || exit 1
split=(--slice 20 --seconds "${SECONDS_EACH:-5}")
# perf walks through the vDSO only if it may keep a copy, which it does in the home folder.
under[perf]=${under[perf]/ -N/}
export HOME=$PWD GOCACHE=$PWD/go-cache

# attach NAME PID: until that process ends, or for three seconds with a third argument.
attach() {
    case $1 in
    outside) sampler record -o outside.prof -p "$2" ${3:+--duration 3s} ;;
    perf) perf record -q -e cpu-clock -F 1000 --call-graph dwarf -o perf.prof -p "$2" ${3:+-- sleep 3} ;;
    esac
}

# take NAME WORKLOAD: records it, and leaves what it printed in ./truth.
take() {
    local words
    read -ra words <<<"${under[$1]}"
    case $2 in
    attached)
        (sleep 1 && exec "$ROOT/build/demo/split" "${split[@]}" >truth) &
        attach "$1" $!
        ;;
    static) "${words[@]}" "$ROOT/build/tests/programs/parts/static_split" "${split[@]}" >truth ;;
    sqlite3) "$REAL" sqlite3 "${words[@]}" >truth ;;
    go-build) "${words[@]}" "$BENCH/cpu_time" used go build -a errors ;;
    redis)
        redis-server --port 0 --unixsocket redis.socket --save '' >truth &
        local server=$!
        until [ -S redis.socket ]; do sleep 0.1; done
        timeout 4 redis-benchmark -s redis.socket -l -P 16 -r 100000 -t set,get,zadd >/dev/null &
        attach "$1" $server briefly
        wait $! || kill $server
        ;;
    esac
    wait
}

# A stack of perf's counts as whole if it has a function that threads or goroutines begin in.
whole_percent() {
    if [ "$1" = perf ]; then
        perf script -i perf.prof --no-inline -F ip,sym 2>/dev/null |
            awk -v RS= '/ (_start|__libc_start_[a-z_]*main.*|start_thread|runtime\.(goexit|mstart).*)(\n|$)/ { whole++ }
                END { printf "%.1f", 100 * whole / NR }'
    else
        sampler report --json outside.prof >outside.json 2>/dev/null
        awk "BEGIN { printf \"%.1f\", 100 * $(field complete_stacks <outside.json) / $(field samples <outside.json) }"
    fi
}

seconds_seen() {
    if [ "$1" = perf ]; then echo "$(samples_in perf)e-3"; else field seconds <outside.json; fi
}

echo "from outside, at 1 ms"
for workload in attached static sqlite3 redis go-build; do
    for name in outside perf; do
        rm -f "$name.prof"
        take $name $workload
        printf '  %-9s %-8s %5s%% whole, %9d bytes' $workload $name "$(whole_percent $name)" "$(stat -c %s $name.prof)"
        case $workload in
        attached | static) printf ', split off by %s points' "$(largest_error truth <(stacks $name))" ;;
        go-build) awk "BEGIN { printf \", %.1f%% of its CPU time seen\", 100 * $(seconds_seen $name) / $(cat used) }" ;;
        esac
        echo
    done
done

echo "the program's slowdown, in points; and the recorder's own CPU time, in percent of the program's"
for program in sqlite3 xz cc1; do
    rounds "${REPEATS:-4}" $program plain outside perf
    for name in outside perf; do
        printf '  %-8s %-8s %s; %s\n' $program $name "$(of $program plain $name %.1f '100 * (used / base - 1)')" \
            "$(cat "$program"?/$name.own | spread %.1f)"
    done
done
