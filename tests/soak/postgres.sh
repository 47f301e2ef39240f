#!/bin/bash
# PostgreSQL under pgbench: a process for each job and client, told apart only by their titles.
# shellcheck source=tests/soak/common.sh
. "$(dirname "$0")/common.sh"

PATH=$PATH:$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
export PGHOST=$PWD PGPORT=5432 PGDATABASE=postgres PGUSER=bench
as_user=()
[ "$UID" -ne 0 ] || as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups env HOME="$PWD")

# report_satisfies EXPRESSION [OPTION...]: in Python, with the JSON report as `report`.
report_satisfies() {
    sampler report --json "${@:2}" pg.prof 2>/dev/null |
        python3 -c "import json, sys; report = json.load(sys.stdin); sys.exit(not ($1))"
}

"${as_user[@]}" initdb --no-sync --auth trust --username bench data >/dev/null
"${as_user[@]}" sampler record -o pg.prof -- postgres -D data -k "$PWD" -c listen_addresses= -F \
    2>server.log &
server=$!
wait_for pg_isready
check "the tables are filled" pgbench --initialize --quiet 2>fill.log
check "the clients are served" pgbench --client 2 --time 5 --no-vacuum
kill -INT $server
check "the server ends well" wait $server

check "the busiest process is a client's" report_satisfies \
    "report['groups'][0]['name'].startswith('postgres: bench postgres [local]')" --by process
check "the WAL writer is found by its title" report_satisfies \
    "[p['title'] for p in report['processes']] == ['postgres: walwriter']" --process '*walwriter'
check "all of them are one program" report_satisfies "len(report['groups']) == 1" --by program
check "the children's time is not counted twice" report_satisfies \
    "report['unsampled_seconds'] < 0.05 * report['seconds']"
