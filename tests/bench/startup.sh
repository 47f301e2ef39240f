#!/bin/bash
# shellcheck source=tests/bench/common.sh
. "$(dirname "$0")/common.sh"

under[empty]="env LD_PRELOAD=$BENCH/empty.so"
mapfile -t names < <(able sampler gperftools)

# shellcheck disable=SC2086 # a list of words
time_under() { seconds_of ${under[$1]} sh -c 'i=0; while [ $i -lt 300 ]; do /bin/true; i=$((i + 1)); done'; }

echo "300 runs of /bin/true from a shell, as a multiple of the time with an empty preloaded library"
for _ in $(seq "${REPEATS:-21}"); do
    for name in "${names[@]}"; do echo "$(time_under "$name") $(time_under empty)" >>"$name.times"; done
    rm -f gperftools.prof*
done
for name in "${names[@]}"; do
    printf '  %-11s %s\n' "$name" "$(awk '{ print $1 / $2 }' "$name.times" | spread %.2f)"
done
