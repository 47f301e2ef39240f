#!/bin/bash
# Redis under load, with rotation, for MINUTES: its memory stays flat and old files go.
# shellcheck source=tests/soak/common.sh
. "$(dirname "$0")/common.sh"

touched_kb() {
    awk '$1 == "Anonymous:" { print $2 }' "/proc/$redis/smaps_rollup"
}

# Left alone, jemalloc holds on to freed pages, and Redis grows by as much as the check allows.
export MALLOC_CONF=dirty_decay_ms:0,tcache:false
mkdir profiles
start_redis sampler record -o profiles --rotate 10s --keep 5
timeout $((${MINUTES:-10} * 60 + 5)) redis-benchmark -s redis -q -l -r 1000 -t set,get,incr >/dev/null &
load=$!
sleep 60
early=$(touched_kb)
sleep $((${MINUTES:-10} * 60 - 60))
late=$(touched_kb)

check "memory is flat: $early KB after a minute, $late KB at the end" test $((late - early)) -lt 256
check "five files are kept" test "$(find profiles -type f | wc -l)" -eq 5
check "the last ten seconds can be read" \
    test "$(sampler report --flat --from -10s profiles 2>warnings.txt | grep -c aeMain)" -gt 0
check "with no warning of damage" test "$(grep -ciE 'damage|truncated|lost' warnings.txt)" -eq 0
wait $load
kill "$redis" && wait "$redis"
