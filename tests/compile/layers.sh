#!/usr/bin/env bash
# Usage: layers.sh SOURCE_FOLDER
# No include runs up the layers of lib/, or in a circle.
source=$1
# shellcheck source=tests/support/script.sh
source "$source/tests/support/script.sh"

# What each layer may include besides itself and the public headers, as starts of paths.
declare -A may_use=(
    [base]=""
    [model]="base/"
    [capture]="base/ model/"
    [store]="base/ model/"
    [session]="base/ model/ capture/ store/"
    [sources]="base/ model/ session/source.h session/setting"
    [api]="base/ model/ capture/ store/ session/ sources/"
    [recorder]="base/ model/ capture/ store/ session/ sources/"
    [adapters]=""
    [symbols]="base/"
    [analysis]="base/ symbols/"
    [export]="base/ symbols/ analysis/"
    [cli]="base/ symbols/ analysis/ export/ session/source.h session/setting store/job.h recorder/recorder.h"
    [prof]=""
)

# list_includes TREE
# Prints "FILE INCLUDED" for the project's own files, relative to lib/ or include/.
list_includes() {
    local file name folder
    grep -rE '^\s*#\s*include\s*["<]' "$1/lib" "$1/include" --include '*.[ch]' --include '*.[ch]pp' |
        sed -E 's/:\s*#\s*include\s*["<]([^">]*).*/\t\1/' |
        while IFS=$'\t' read -r file name; do
            for folder in "${file%/*}" "$1/lib" "$1/include"; do
                if [[ -f $folder/$name ]]; then
                    realpath --relative-to "$1" "$file" "$folder/$name" | cut -d / -f 2- |
                        paste -s -d ' '
                    break
                fi
            done
        done
}

is_allowed() {
    local layer=${1%%/*} start
    [[ -v may_use[$layer] ]] || return 1
    for start in "$layer/" prof/ ${may_use[$layer]}; do
        [[ $2 != "$start"* ]] || return 0
    done
    return 1
}

# check_tree TREE
check_tree() {
    local file included status=0
    list_includes "$1" >includes
    while read -r file included; do
        if ! is_allowed "$file" "$included"; then
            echo "$file may not include $included"
            status=1
        fi
    done <includes
    tsort includes >/dev/null || status=1
    return "$status"
}

check_tree "$source" || fail "the layers are broken"
assert_matches includes '^session/[a-z_]+\.c capture/'

# The check itself finds what it is for.
mkdir -p bad/include bad/lib/{base,model}
echo '#include "../model/one.h"' >bad/lib/base/up.c
echo '#include "model/two.h"' >bad/lib/model/one.h
echo '#include "one.h"' >bad/lib/model/two.h
if LC_ALL=C check_tree bad >findings 2>&1; then
    fail "a broken tree passed"
fi
assert_matches findings '^base/up.c may not include model/one.h$'
assert_matches findings 'loop'
