#!/bin/bash
# What it costs to have no perf events: real programs against the perf clock, and servers under load
# against the plain tick.
# shellcheck source=tests/bench/pairs.sh
. "$(dirname "$0")/pairs.sh"

# Both sides are under a filter, which slows every system call.
under[tick]="${under[no_perf]/no_perf.prof/tick.prof} SAMPLER_CLOCK=itimer"

# serve_SERVER NAME: becomes the server, in a folder of its own.
serve_redis() {
    # shellcheck disable=SC2086 # a list of words
    exec ${under[$1]} redis-server --port 0 --unixsocket socket --save '' >log
}

serve_nginx() {
    echo page >page
    cat >nginx.conf <<END
daemon off; master_process off; pid nginx.pid; events {}
http { access_log off; keepalive_requests 1000000;
       $(printf '%s_temp_path temporary; ' client_body proxy fastcgi uwsgi scgi)
       server { listen 127.0.0.1:$port; root $PWD; } }
END
    # shellcheck disable=SC2086 # a list of words
    exec ${under[$1]} /usr/sbin/nginx -p "$PWD" -e log -c nginx.conf
}

# load_SERVER: prints how many requests were answered.
load_redis() {
    redis-benchmark -s socket -t set,get -n 100000 -q >/dev/null && echo 200000
}

load_nginx() {
    wrk -t1 -c32 -d2s "http://127.0.0.1:$port/page" | awk '/requests in/ { print $1 }'
}

# cost_of SERVER NAME PORT: its CPU time for each request, on the first processor.
cost_of() {
    local port=$3 server before requests
    mkdir -p "$1-$2" && cd "$1-$2"
    (taskset -pc 0 $BASHPID >/dev/null && "serve_$1" "$2") &
    server=$!
    taskset -pc $(($(nproc) - 1)) $BASHPID >/dev/null
    sleep 0.5
    read -r before _ <"/proc/$server/schedstat"
    requests=$("load_$1") || true
    awk -v before="$before" -v requests="$requests" '{ print ($1 - before) / requests }' \
        "/proc/$server/schedstat" >cost
    kill $server
    wait $server
}

echo "extra CPU time without perf events, in points over the same run with them"
if [ -n "$(able floor)" ]; then
    for program in lua sqlite3 python3 xz cc1; do
        rounds "${REPEATS:-10}" $program sampler no_perf
        printf '  %-8s %-24s %s samples a second\n' $program \
            "$(of $program sampler no_perf %.2f '100 * (used / base - 1)')" \
            "$(of $program sampler no_perf %.0f 'samples / used')"
    done
fi

echo "extra CPU time for each request without perf events, in percent over the plain tick"
for server in redis nginx; do
    for _ in $(seq $((2 * ${REPEATS:-10}))); do
        spawn cost_of $server tick 18480
        spawn cost_of $server no_perf 18481
        await
        awk "BEGIN { print 100 * ($(cat $server-no_perf/cost) / $(cat $server-tick/cost) - 1) }"
    done >extra
    printf '  %-8s %s\n' $server "$(spread %.2f <extra)"
done
