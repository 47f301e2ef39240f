#!/bin/bash
# Fails unless a library exports just the functions of the header and those that the manual's table
# of wrapped calls names.
#     exports.sh LIBRARY
set -euo pipefail
root=$(dirname "$0")/../..

intended() {
    grep -oP '^int \Ksampler_\w+' "$root/include/sampler.h"
    sed -n '/^## Wrapped calls/,$p' "$root/docs/safety.md" | grep '^| `' | cut -d'|' -f2 | grep -oP '`\K\w+(?=`)'
}

exported() {
    nm -D --defined-only "$1" | awk '$2 != "A" { sub(/@.*/, "", $3); print $3 }'
}

diff <(intended | sort) <(exported "$1" | sort -u) >&2
