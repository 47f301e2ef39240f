#!/bin/bash
# How `sampler report` scales with the samples and with the files. Needs GNU time.
set -euo pipefail
export LC_ALL=C
cd "$(dirname "$0")/../.."
make -s build/sampler build/tests/bench/synthesize

readonly repeats=5
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Appends "CPU-seconds kilobytes" to FOLDER.runs.
measure() {
    local folder=$1
    shift
    /usr/bin/time -f '%U %S %M' -o "$scratch/usage" build/sampler report "$@" "$folder" >/dev/null
    awk '{ print $1 + $2, $3 }' "$scratch/usage" >>"$folder.runs"
}

# compare TITLE FILES SAMPLES LARGER_FILES LARGER_SAMPLES [OPTION...]
compare() {
    local title=$1 small=$scratch/$2x$3 large=$scratch/$4x$5
    mkdir "$small" "$large"
    build/tests/bench/synthesize "$small" "$2" "$3"
    build/tests/bench/synthesize "$large" "$4" "$5"
    shift 5
    for ((i = 0; i < repeats; i++)); do
        measure "$small" "$@"
        measure "$large" "$@"
    done
    paste "$small.runs" "$large.runs" | awk '{ print $3 / $1, $0 }' | sort -n |
        awk -v title="$title" -v middle=$((repeats / 2 + 1)) '
            NR == 1 { least = $1 }
            NR == middle { split($0, run) }
            END { printf "%-42s time %4.1fx (%.1f-%.1f), %.2f s -> %.2f s; memory %.1f MB -> %.1f MB\n",
                      title, run[1], least, $1, run[2], run[4], run[3] / 1024, run[5] / 1024 }'
}

compare "report, 1,000,000 -> 10,000,000 samples" 1 1000000 1 10000000
compare "report --by host, 100 -> 1,000 files" 100 5000 1000 5000 --by host
