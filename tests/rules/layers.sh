#!/bin/bash
# Fails if a source file includes a header from a folder that its own may not know.
#     layers.sh TREE
set -euo pipefail
cd "$1"

declare -A may_know=(
    [lib/format]=""
    [lib/settings]="format"
    [lib/signal]="format settings"
    [lib/runtime]="format settings signal"
    [lib/interpose]="format settings signal runtime"
    [lib/jvm]="format settings signal"
    [tools/base]="format settings"
    [tools/model]="format settings base"
    [tools/launch]="format settings base"
    [tools/import]="format settings base model"
    [tools/symbols]="format settings base model"
    [tools/views]="format settings base model"
    [tools/export]="format settings base model"
    [tools/commands]="format settings base model launch import symbols views export"
    [tools]="base commands"
)

status=0
while IFS=: read -r file header; do
    folder=$(dirname "$file" | cut -d/ -f1,2)
    if [[ " ${folder#*/} ${may_know[$folder]-} " != *" ${header%%/*} "* ]]; then
        echo "$file may not include $header" >&2
        status=1
    fi
done < <(grep -roP --include='*.[ch]' '^#include "\K[^"]+' lib tools)
exit $status
