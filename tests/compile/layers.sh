#!/usr/bin/env bash
# Usage: layers.sh SOURCE_FOLDER
# No include runs up the layers of lib/, or in a circle, and no tag has two meanings.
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
    [sources]="base/ model/ capture/protocol.h session/source.h session/settings/ session/inside.h
        symbols/core/"
    [api]="base/ model/ capture/ store/ session/ sources/"
    [recorder]="base/ model/ capture/ store/ session/ sources/"
    [adapters]="base/linkage.h base/list.h base/map.h base/string_pool.h"
    [adapters/ompt]="base/ symbols/core/"
    [adapters/preload]="base/ capture/protocol.h sources/gpu/ api/recorder.h"
    [symbols]="base/"
    [analysis]="base/ model/ symbols/"
    [export]="base/ model/ symbols/ analysis/"
    [report]="base/ model/ symbols/ analysis/ export/"
    [api/analysis]="symbols/ analysis/ export/ report/"
    [cli]="api/analysis/ base/ model/ symbols/ analysis/ export/ report/ session/source.h
        session/settings/ session/inside.h store/job.h recorder/recorder.h sources/gpu/gpu.h"
    [prof]=""
)

# list_includes TREE
# Prints "FILE INCLUDED" for the project's own files, relative to lib/ or include/.
list_includes() {
    (cd "$1" && find lib include -type f -printf '%p\n' &&
        grep -rE '^\s*#\s*include\s*["<]' lib include --include '*.[ch]' --include '*.[ch]pp') |
        awk -F : '
            NF == 1 { exists[$0] = 1; next }
            {
                split($2, words, /["<>]/)
                folder = $1
                sub(/\/[^\/]*$/, "", folder)
                split(folder " lib include", folders, " ")
                for (i = 1; i <= 3; i++) {
                    path = folders[i] "/" words[2]
                    while (sub(/[^\/]+\/\.\.\//, "", path))
                        continue
                    if (path in exists) {
                        print substr($1, index($1, "/") + 1), substr(path, index(path, "/") + 1)
                        break
                    }
                }
            }'
}

is_allowed() {
    local layer=${1%%/*} start
    [[ -v may_use[$layer] ]] || return 1
    for start in "$layer/" prof/ ${may_use[$layer]} ${may_use[${1%/*}]-}; do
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

# A debugger, and link-time optimisation, take one tag for one type.
twice=$(grep -rhoE '\b(struct|union|enum) prof_\w+ \{' "$source"/{lib,include} --include '*.[ch]' |
    sort | uniq -d)
[[ -z $twice ]] || fail "defined twice: $twice"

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
