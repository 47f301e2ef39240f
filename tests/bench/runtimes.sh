#!/bin/bash
# What Node.js pays for being sampled, and a JVM for an agent that has nothing to do.
# shellcheck source=tests/bench/pairs.sh
. "$(dirname "$0")/pairs.sh"

under[idle]="${under[no_perf]} SAMPLER_START=manual"
samples_in() { echo 0; }

# row PROGRAM NAME
row() {
    rounds "${REPEATS:-10}" "$1" filtered "$2"
    printf '  %-15s%-9s%s\n' "$1" "$2" "$(of "$1" filtered "$2" %.2f 'used / base')"
    rm -r "$1"?
}

echo "CPU time as a multiple of that with no profiler, perf events denied"
row node_start no_perf
row node_compiles no_perf
row javac idle
row javac no_perf
