#!/usr/bin/env bash
# Usage: hip6.sh BUILD_FOLDER C_COMPILER [CRITERION OPTION...]
# Runs the tests of HIP programs on HIP 6.3 and its ROCr. Both are conda-forge's: in $PROF_HIP6, or
# else installed into the build folder.
set -euo pipefail

here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
build=$(realpath "$1")
cc=$2
shift 2
prefix=$(realpath -m "${PROF_HIP6:-$build/hip6}")
hip=$prefix/lib/libamdhip64.so.6
# shellcheck source=tests/support/script.sh
source "$here/../support/script.sh"

[[ $(uname -m) == x86_64 ]] || skip hsa.hip6 "the simulated device fits ROCr 6.3 on x86-64 only"
if [[ ! -e $hip ]]; then
    [[ -z ${PROF_HIP6:-} ]] || fail "PROF_HIP6 is set, but there is no $hip"
    need_commands hsa.hip6 micromamba
    if ! timeout 400 micromamba create --yes --quiet --prefix "$prefix" --override-channels \
        --channel conda-forge hip-runtime-amd=6.3.3 rocr-runtime=6.3.3; then
        rm -rf "$prefix"
        skip hsa.hip6 "micromamba could not install hip-runtime-amd 6.3.3"
    fi
fi

"$cc" -O1 -g -shared -fPIC -fvisibility=hidden -D_GNU_SOURCE -DROCR_6 \
    -isystem "$prefix/include" -isystem "$prefix/include/hsakmt" \
    -isystem "$prefix/include/libdrm" "$here"/device/*.c -o device.so -pthread -ldl

# The programs were built for HIP 5, and call nothing that has changed since. The links also keep
# spaces in the path of the build folder out of LD_PRELOAD.
mkdir lib
ln -s "$prefix"/lib/*.so* lib
ln -s "$hip" lib/libamdhip64.so.5
export LD_LIBRARY_PATH=$PWD/lib
[[ $(ldd "$build/hsa_hip_program") == *"$PWD/lib/libamdhip64"* ]] ||
    skip hsa.hip6 "the programs are bound to the HIP that is installed"

# HIP's LLVM gives a thread a signal stack from malloc, which AddressSanitizer would try to unmap.
export ASAN_OPTIONS=${ASAN_OPTIONS:-}:use_sigaltstack=0
PROF_TEST_HIP6=1 LD_PRELOAD="$PWD/lib/libhsa-runtime64.so.1 $PWD/device.so" \
    "$build/test_hsa" --filter 'hip/*' "$@"
