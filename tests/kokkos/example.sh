#!/usr/bin/env bash
# Usage: example.sh PROGRAM PROF_COMMAND
# The example, which knows nothing of prof, under prof run.
# shellcheck source=tests/support/script.sh
source "$(dirname "$0")/../support/script.sh"
program=$1
prof=$2
need_commands example.kokkos jq
unset KOKKOS_TOOLS_LIBS KOKKOS_PROFILE_LIBRARY

KOKKOS_TOOLS_LIBS=other.so "$prof" run -o store --kokkos -- "$program" >out 2>errors
assert_matches out '^total heat 1000\.0$'
assert_matches errors 'other.so is left out'
assert_whole "$prof" store
assert_json '[.sources[] | select(.name == "kokkos").state] == ["available"]' \
    "$prof" info --format json store
for region in step stencil 'deep_copy heat <- next'; do
    assert_calls "$prof" store "$region" 50
done
assert_json 'any(.allocations[]; .name == "heat (Host)" and .bytes == 800000)' \
    "$prof" report --format json store

PROF_KOKKOS=' Yes' "$prof" run -o by_variable -- "$program" >out
assert_calls "$prof" by_variable total 1
PROF_KOKKOS=on "$prof" run -o off --kokkos=off -- "$program" >out
assert_json '.regions == []' "$prof" report --format json off
