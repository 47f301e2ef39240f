# shellcheck shell=bash
# Sourced by each soak test, which then runs in an empty folder that anyone may write to.
set -uo pipefail
export LC_ALL=C.UTF-8
ROOT=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d)
passed=0 failed=0

finish() {
    rm -rf "$scratch"
    echo "$(basename "$0" .sh): $passed passed, $failed failed"
    exit $((failed > 0 || passed == 0))
}
trap finish EXIT

mkdir "$scratch/bin" "$scratch/work"
cp -a "$ROOT"/build/{sampler,libsampler*} "$ROOT/build/tests/programs/workloads/no_perf" "$scratch/bin"
chmod -R a+rX "$scratch" && chmod a+w "$scratch/work"
PATH=$scratch/bin:$PATH:/usr/sbin
cd "$scratch/work" || exit

# check DESCRIPTION COMMAND...
check() {
    if "${@:2}"; then
        echo "ok    $1"
        passed=$((passed + 1))
    else
        echo "FAIL  $1"
        failed=$((failed + 1))
    fi
}

# profile_has FILE PATTERN: whether a stack in the profile matches.
profile_has() {
    [ "$(sampler export --format folded "$1" 2>/dev/null | grep -cE "$2")" -gt 0 ]
}

# wait_for COMMAND...: gives a server ten seconds to answer.
wait_for() {
    for _ in {1..100}; do
        "$@" >/dev/null 2>&1 && return
        sleep 0.1
    done
    return 1
}

# start_redis [WORDS TO PUT BEFORE THE COMMAND...]: on the socket ./redis; sets $redis to its pid.
start_redis() {
    "$@" redis-server --port 0 --unixsocket redis --save '' --dir . >redis.log &
    # shellcheck disable=SC2034 # for the caller
    redis=$!
    wait_for redis-cli -s redis ping
}
