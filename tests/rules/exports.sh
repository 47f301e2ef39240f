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

diff <(intended | sort) <(nm -D --defined-only --just-symbols "$1" | sort) >&2
