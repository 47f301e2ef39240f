#!/bin/bash
# How far the split of periodic work is from its own clock, alone and on a crowded machine.
# shellcheck source=tests/bench/common.sh
. "$(dirname "$0")/common.sh"

length=${SECONDS_EACH:-4}
under[tick]="${under[no_perf]/no_perf.prof/tick.prof} SAMPLER_CLOCK=itimer"

# error_of NAME ARGUMENT...
error_of() {
    # shellcheck disable=SC2086 # a list of words
    ${under[$1]} "$WORKLOADS/frame_loop" "$length" "${@:2}" >truth
    if [ "$(samples_in "$1")" = 0 ]; then echo 100; else largest_error truth <(stacks "$1"); fi
}

table() {
    printf '  %-10s%10s%10s%10s\n' '' no_perf perf tick
    for way in sleep timerfd condition spin; do
        printf '  %-10s' $way
        for name in no_perf sampler tick; do
            for period in ${PERIODS:-1000 2000 4000 10000 20000}; do
                error_of $name "$period" $way && echo
            done | sort -g | tail -1 | xargs printf %10s
        done
        echo
    done
}

echo "the largest error in points, of runs of $length s with periods from 1 to 20 ms"
table
echo "the same beside a busy process on each processor"
hogs=()
for _ in $(seq "$(nproc)"); do
    sha1sum /dev/zero &
    hogs+=($!)
done
trap 'kill "${hogs[@]}"; rm -rf "$scratch"' EXIT
table
