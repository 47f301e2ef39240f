#!/bin/bash
# A second or two of typical work for programs that Debian ships stripped and without frame pointers.
#     real.sh prepare | list | NAME [WORDS TO PUT BEFORE THE COMMAND...]
set -eu
name=$1
shift

case $name in
list) echo sqlite3 python3 lua perl dd xz zstd ;;
prepare)
    for _ in 1 2 3 4 5 6; do
        tr 'a-m' "$(shuf -e {a..z} | head -13 | tr -d '\n')" </usr/bin/perl
    done >input
    ;;
sqlite3)
    exec "$@" sqlite3 :memory: "CREATE TABLE t(a, b);
        WITH RECURSIVE c(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM c LIMIT 800000)
            INSERT INTO t SELECT x * 7919 % 100003, hex(x * x % 999983) FROM c;
        CREATE INDEX i ON t(b);
        SELECT count(DISTINCT a % 1000), max(b) FROM t GROUP BY a % 7;"
    ;;
python3)
    exec "$@" /usr/bin/python3 -c '
import json, re
for _ in range(130):
    rows = [{"name": str(i), "size": i * 1.5} for i in range(5000)]
    text = json.dumps(rows)
    found = len(re.findall(r"\d+", text)), sorted(json.loads(text), key=lambda row: row["name"])[9]
print(found)'
    ;;
lua)
    exec "$@" lua5.4 -e '
local words = {}
for i = 1, 1200000 do words[i] = tostring(i * 7919 % 100003) end
table.sort(words)
print(words[1000])'
    ;;
trees) # does little but allocate; heaptrack cannot take a line break in this
    exec "$@" lua5.4 -e 'function tree(n) return n == 0 and {} or {tree(n - 1), tree(n - 1)} end' \
        -e 'for _ = 1, 100 do tree(13) end'
    ;;
perl)
    exec "$@" perl -e 'my %h; $h{$_ % 50021} .= sprintf "%x", $_ for 1 .. 4e6; print length $h{7}'
    ;;
node_start) # loads code that has a cache
    exec "$@" node --no-warnings -e 'require("module").builtinModules.forEach((name) => require(name))'
    ;;
node_compiles)
    exec "$@" node -e 'for (let i = 0; i < 6e4; i++) new Function("a", "return a + " + i)(i)'
    ;;
javac) exec "$@" javac -d "classes$$" "$(dirname "$0")"/../java/{Scenes,Locks,Chain}.java ;;
dd) exec "$@" dd if=/dev/urandom of=/dev/null bs=4k count=100000 status=none ;;
xz) exec "$@" xz -T2 -1 -c input ;;
zstd) exec "$@" zstd -T2 -12 -c input ;;
*) echo "real.sh: no workload called $name" >&2 && exit 2 ;;
esac
