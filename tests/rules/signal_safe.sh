#!/bin/bash
# Fails unless all that the objects of lib/signal can reach, through the other objects given, is on
# the list of signal-safe symbols.
#     signal_safe.sh OBJECT... -- OTHER_OBJECT...
set -euo pipefail
objects=()
while [ "$1" != -- ]; do objects+=("$1") && shift; done
shift
linked=$(mktemp)
trap 'rm -f "$linked"' EXIT

mapfile -t roots < <(nm --defined-only --extern-only "${objects[@]}" | awk 'NF == 3 { print "-Wl,-u," $3 }')
cc -shared -nostdlib -Wl,--gc-sections "${roots[@]}" "${objects[@]}" "$@" -lgcc -o "$linked"
unlisted=$(nm -D --undefined-only --just-symbols "$linked" |
    grep -vxFf <(grep -v '^#' "$(dirname "$0")/signal_safe.txt" | tr -s ' ' '\n') || true)
if [ -n "$unlisted" ]; then
    echo "not known to be signal-safe: $unlisted" >&2
    exit 1
fi
