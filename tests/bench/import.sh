#!/bin/bash
# How many times as fast `sampler report` reads a pprof file as `go tool pprof -top` does.
# Usage: tests/bench/import.sh [FILE.pprof]. With no file it makes one. REPEATS defaults to 9.
set -euo pipefail
export LC_ALL=C

sampler=$(dirname "$0")/../../build/sampler
repeats=${REPEATS:-9}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# 20,000 stacks, up to 60 deep, of 20,000 functions: few of their frames are shared.
make_profile() {
    awk 'BEGIN {
        srand(1)
        for (stack = 0; stack < 20000; stack++) {
            printf "main"
            for (depth = int(rand() * 30); depth >= 0; depth--)
                printf ";dispatch;handler%d", rand() * 20000
            print " " int(1 + rand() * 3)
        }
    }' | "$sampler" export --format pprof -o "$1" -
}

microseconds() {
    local start=${EPOCHREALTIME/./}
    "$@" >/dev/null 2>"$scratch/errors" || { cat "$scratch/errors" >&2; return 1; }
    echo $((${EPOCHREALTIME/./} - start))
}

# The median, least and greatest of an awk expression over the repeats.
spread() {
    awk "{ print $1 }" "$scratch/times" | sort -g | awk -v unit="$2" '{ values[NR] = $1 }
        END { printf "%.3g%s (%.3g to %.3g)", values[int((NR + 1) / 2)], unit, values[1], values[NR] }'
}

if ! command -v go >/dev/null; then
    echo "import: go tool pprof could not run; install Go (Debian's golang-go)" >&2
    exit 1
fi
file=${1:-$scratch/generated.pprof}
(($# > 0)) || make_profile "$file"

# The first round only warms the caches.
for ((round = 0; round <= repeats; round++)); do
    ours=$(microseconds "$sampler" report "$file")
    theirs=$(microseconds go tool pprof -top "$file")
    ((round == 0)) || echo "$ours $theirs" >>"$scratch/times"
done

echo "reading ${file##*/}, median (range) of $repeats interleaved repeats"
echo "  sampler report      $(spread '$1 / 1e6' ' s')"
echo "  go tool pprof -top  $(spread '$2 / 1e6' ' s')"
echo "  sampler is $(spread '$2 / $1' 'x') as fast"
