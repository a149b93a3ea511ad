#!/usr/bin/env bash
# Usage: runs.sh CASE BUILD_FOLDER LINKED_SUBJECT
# The names of a sampled run whose files change, go, or never existed.
name=symbols.$1
prof=$2/bin/prof
linked=$3
subject=$(realpath "$(dirname "$0")/programs/subject.c")
# shellcheck source=tests/support/script.sh
source "$(dirname "$0")/../support/script.sh"
need_commands "$name" jq
without_privileges=()

# compile OUTPUT FLAG...
compile() {
    "$CC" -O1 -g -fno-optimize-sibling-calls ${SANITIZE:+"$SANITIZE"} "$subject" -ldl -o "$@"
}

record() {
    rm -rf run.prof
    "${without_privileges[@]}" "$prof" run -o run.prof --cpu-sample 1000 -- "$@"
}

# Writes the report's findings to "notes", and the stacks to "stacks".
read_store() {
    "$prof" report --format json run.prof | jq -c '.findings[]' >notes
    "$prof" export --to folded -o - run.prof >stacks 2>/dev/null
}

assert_lacks() {
    ! grep -E -- "$2" "$1" || fail "$1 has '$2'"
}

rebuilt() {
    compile app -Wl,--build-id=none
    record ./app
    mkdir kept
    cp app kept/
    read_store
    assert_matches stacks 'main;drive;work '

    compile app -Wl,--build-id=none -DWORK=idle
    read_store
    assert_lacks stacks idle
    assert_matches notes 'app: it is missing, or has been rebuilt'
    PROF_SYMBOL_PATH=$PWD/kept read_store
    assert_matches stacks 'main;drive;work '
}

perf_map() {
    [[ $(uname -m) == x86_64 ]] || skip "$name" "the generated code is for x86-64"
    compile app
    map=$(record ./app generated)
    trap 'rm -rf "$scratch" "$map"' EXIT
    read_store
    assert_matches stacks 'drive;generated stencil '

    touch -d '+1 hour' "$map"
    read_store
    assert_lacks stacks stencil
    assert_matches notes 'written before or after the run'

    touch -r run.prof "$map"
    "$prof" symbols run.prof
    rm "$map"
    read_store
    assert_matches stacks 'drive;generated stencil '
}

deleted() {
    compile app
    for how in before:-z,noseparate-code before:--build-id=none after:--build-id; do
        compile lib.so -shared -fPIC -DLIBRARY -DWORK=in_library "-Wl,${how#*:}"
        record ./app library "$PWD/lib.so" "${how%:*}"
        read_store
        assert_matches stacks 'main;(run_library;)?drive;in_library '
        assert_lacks notes lib.so
        assert_json 'any(.stored.files[]; contains("/module-"))' "$prof" info --format json run.prof
    done
}

# Without these capabilities, a deleted file can be read only from the process's memory.
deleted_unprivileged() {
    ((EUID == 0)) || skip "$name" "symbols.deleted has run without privileges"
    without_privileges=(setpriv --bounding-set=-all --inh-caps=-all)
    "${without_privileges[@]}" true || skip "$name" "capabilities cannot be dropped"
    deleted
}

deleted_linked() {
    record() {
        rm -rf run.prof
        "${without_privileges[@]}" "$linked" "${@:2}"
    }
    deleted
    ((EUID != 0)) || deleted_unprivileged
}

saved() {
    compile app
    record ./app
    "$prof" report --format json run.prof >before.json
    "$prof" export --to folded -o before.folded run.prof
    assert_matches before.folded 'main;drive;work '
    "$prof" symbols run.prof >said
    assert_matches said 'carries the names of [1-9]'
    assert_json '.stored.files | length == 1 and (.[0] | endswith("/names"))' \
        "$prof" info --format json run.prof
    assert_whole "$prof" run.prof

    compile app -DWORK=idle
    for _ in once "and after saving again"; do
        "$prof" report --format json run.prof | diff before.json -
        "$prof" export --to folded -o - run.prof | diff before.folded -
        "$prof" symbols run.prof
    done
    "$prof" check -o copy.prof run.prof
    "$prof" export --to folded -o - copy.prof | diff before.folded -
    mv copy.prof/run-* "copy.prof/my baseline"
    "$prof" check -o renamed.prof copy.prof
    "$prof" export --to folded -o - renamed.prof | diff before.folded -

    truncate -s -1 run.prof/run-*/names
    read_store
    assert_matches notes 'names are not used: the file is damaged'
    assert_lacks stacks 'work|idle'
}

"$1"
