#!/bin/bash
# Real programs give the same results with the library as without it, and are in the profile.
# Each function takes the words to put before its command, and prints its results.
# shellcheck source=tests/soak/common.sh
. "$(dirname "$0")/common.sh"

run_redis() {
    start_redis "$@"
    redis-benchmark -s redis -q -n 30000 -t incr,lpush,sadd >/dev/null
    redis-cli -s redis eval "for i = 1, 300000 do redis.call('set', i, i) end" 0
    redis-cli -s redis bgsave
    wait_for sh -c 'redis-cli -s redis info persistence | grep -q rdb_bgsave_in_progress:0'
    redis-cli -s redis info persistence | grep rdb_last_bgsave_status
    redis-cli -s redis get counter:__rand_int__
    redis-cli -s redis dbsize
    redis-check-rdb dump.rdb | grep -o '[0-9]* keys read'
    kill "$redis" && wait "$redis"
}

run_nginx() {
    local port server
    port=$(python3 -c 'import socket; s = socket.create_server(("127.0.0.1", 0)); print(s.getsockname()[1])')
    seq 200000 >page.txt
    cat >nginx.conf <<EOF
daemon off; worker_processes 2; pid nginx.pid; error_log error.log; events {}
http {
    access_log off; gzip on; gzip_types *; gzip_comp_level 6;
    $(for kind in client_body proxy fastcgi uwsgi scgi; do echo "${kind}_temp_path temporary;"; done)
    server { listen 127.0.0.1:$port; root $PWD; }
}
EOF
    "$@" nginx -p "$PWD" -e error.log -c nginx.conf &
    server=$!
    wait_for curl --noproxy '*' -sf "http://127.0.0.1:$port/page.txt"
    curl --noproxy '*' -s --compressed "http://127.0.0.1:$port/page.txt?[1-20]" | cksum
    kill -QUIT $server && wait $server && cat error.log
}

run_bash() {
    "$@" bash -c 'trap "echo trapped" USR1; kill -USR1 $$
        for i in {1..60}; do echo "$(seq $((i * 500)) | sort -r | head -3 | tr "\n" " ")"; done
        yes | head -1; echo "${PIPESTATUS[*]}"; (exit 3) & wait $!; echo $?; trap -p'
}

run_git() {
    cp -r "$ROOT/lib" "$ROOT/tools" .
    GIT_AUTHOR_DATE='2020-01-01T00:00Z' GIT_COMMITTER_DATE='2020-01-01T00:00Z' "$@" sh -ec '
        git init -q . && git add lib tools
        git -c user.name=test -c user.email=test@example.invalid commit -qm first
        git gc -q --aggressive && git fsck && git clone -q --no-local . copy
        git -C copy rev-parse HEAD && git -C copy grep -c include'
}

run_python() {
    "$@" /usr/bin/python3 -c '
import math, multiprocessing
for method in "fork", "spawn", "forkserver":
    with multiprocessing.get_context(method).Pool(3) as pool:
        print(method, sum(pool.map(math.factorial, range(9000, 9100))) % 1000003 + 1)'
}

run_node() {
    "$@" node -e '
const { Worker } = require("worker_threads");
const work = "let n = 0; for (let i = 0; i < 2e8; i++) n = (n + i) % 1009; n";
console.log(eval(work), require("child_process").execSync("echo child").toString());
new Worker(work, { eval: true }).on("exit", (code) => console.log("worker", code));'
}

run_java() {
    "$@" java -cp "$ROOT/build/tests/programs/parts" Stress garbage 2
}

run_go() {
    "$@" "$ROOT/build/tests/programs/targets/go_with_c"
}

# results FOLDER PROGRAM [WORDS...]
results() (
    mkdir -m 777 "$1" && cd "$1" || exit
    "run_$2" "${@:3}" 2>&1
    echo "status $?"
)

declare -A expected_frame=([redis]=rdbSave [nginx]=deflate [bash]=execute_command [git]=deflate
    [python]=mapstar [node]=Worker [java]=Stress.makeGarbage [go]=burn_in_c)
for program in "${!expected_frame[@]}"; do
    results "$program" "$program" >"$program.txt"
    check "$program works by itself" grep -qx 'status 0' "$program.txt"
    for way in 'sampler record' 'no_perf sampler record' 'sampler record --interval 100us' \
        'sampler record --clock wall'; do
        run=$PWD/$program-${way// /_}
        # shellcheck disable=SC2086 # a list of words
        check "$program under $way: the same results" \
            diff "$program.txt" <(results "$run" "$program" $way -o "$run.prof")
        check "$program under $way: in the profile" profile_has "$run.prof" "${expected_frame[$program]}"
    done
done
