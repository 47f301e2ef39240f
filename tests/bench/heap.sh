#!/bin/bash
# What --heap costs, beside heaptrack, and whether the two name the same functions.
# shellcheck source=tests/bench/pairs.sh
. "$(dirname "$0")/pairs.sh"

under[heap]="env LD_PRELOAD=$ROOT/build/libsampler.so:$ROOT/build/libsampler-heap.so SAMPLER_OUTPUT=heap.prof"
under[heaptrack]="heaptrack -o heaptrack.out env"
peer=$(able heaptrack)
samples_in() { echo 0; }

echo "extra CPU time in percent: --heap over CPU sampling alone; --heap and heaptrack over no profiler"
for program in ${PROGRAMS:-trees sqlite3 cc1 python3}; do
    printf '  %-8s' "$program"
    for pair in "${REPEATS:-10} sampler heap" "${REPEATS:-10} plain heap" ${peer:+"1 plain heaptrack"}; do
        read -r count base name <<<"$pair"
        rounds "$count" "$program" "$base" "$name"
        printf ' %-22s' "$(of "$program" "$base" "$name" %.1f '100 * (used / base - 1)')"
        mv "${program}0" "$program.$name.$base" && rm -rf "$program"?
    done
    echo
done
