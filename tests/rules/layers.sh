#!/bin/bash
# Fails if a source file includes a header from a folder that its own may not know.
#     layers.sh TREE
set -euo pipefail
cd "$1"

declare -A may_know=(
    [lib/format]=""
    [lib/signal]="format"
    [lib/runtime]="format signal"
    [lib/interpose]="format signal runtime"
    [lib/jvm]="format signal"
    [tools/base]="format"
    [tools/model]="format base"
    [tools/launch]="format base"
    [tools/import]="format base model"
    [tools/symbols]="format base model"
    [tools/views]="format base model"
    [tools/export]="format base model"
    [tools/commands]="format base model launch import symbols views export"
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
