#!/bin/bash
# How far each profiler's split is from the one that the workload measured itself.
# shellcheck source=tests/bench/common.sh
. "$(dirname "$0")/common.sh"

length=${SECONDS_EACH:-10}
mapfile -t names < <(able sampler no_perf gperftools perf)

echo "over $length s: largest error in points / samples per CPU second [/ reported seconds over getrusage]"
printf '  %-14s' '' && printf '%-22s' "${names[@]}" && echo
for workload in split kernel_mix thread_mix lockstep brief_threads; do
    command=("$WORKLOADS/$workload" "$length")
    [ $workload != split ] || command=("$ROOT/build/demo/split" --seconds "$length")
    printf '  %-14s' $workload
    for name in "${names[@]}"; do
        # shellcheck disable=SC2086 # a list of words
        "$BENCH/cpu_time" used ${under[$name]} "${command[@]}" >truth 2>"$name.log"
        cell="$(largest_error truth <(stacks "$name" "${command[0]}"))"
        cell+=" / $(($(samples_in "$name") * 1000 / $(awk '{ s += $2 } END { print int(s * 1000) }' truth)))"
        if [[ $name = sampler || $name = no_perf ]]; then
            cell+=$(sampler report --json "$name.prof" 2>/dev/null | field seconds |
                awk -v used="$(cat used)" '{ printf " / %.3f", $1 / used }')
        fi
        printf '%-22s' "$cell"
    done
    echo
done
