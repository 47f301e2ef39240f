#!/bin/bash
# What --locks adds to a free lock and to a crowded one, and how far it is from a program's own clock.
# shellcheck source=tests/bench/common.sh
. "$(dirname "$0")/common.sh"

with_locks() { sampler record --locks -o locks.prof -- "$@" 2>/dev/null; }
without() { sampler record -o cpu.prof -- "$@" 2>/dev/null; }

echo "one lock and unlock, in ns: with CPU sampling alone, and what --locks adds"
for kind in alone mutex read write crowd; do
    for _ in $(seq "${REPEATS:-11}"); do
        echo "$(without "$BENCH/lock_cost" $kind) $(with_locks "$BENCH/lock_cost" $kind)"
    done >pairs
    printf '  %-6s %s, adds %s\n' $kind "$(cut -d' ' -f1 pairs | spread %.1f)" \
        "$(awk '{ print $2 - $1 }' pairs | spread %.1f)"
done

echo "reported time against the program's own clock, in percent"
for kind in mutex reader writer crowd; do
    printf '  %-6s' $kind
    value=delay
    with_locks "$WORKLOADS/lock_mix" $kind 2 | grep ^in_ >truth
    while read -r name seconds _; do
        sampler report --json --value $value --focus "$name" locks.prof 2>/dev/null | field seconds |
            awk "{ printf \" $name %+.1f\", 100 * (\$1 / $seconds - 1) }"
        value=delay_caused
    done <truth
    echo
done
