#!/usr/bin/env bash
# Usage: rocr6.sh BUILD_FOLDER C_COMPILER CXX_COMPILER [CRITERION OPTION...]
# Runs the suite on ROCr 6.3, which has PC sampling, and checks prof's table layout against its
# header. The runtime is conda-forge's: in $PROF_ROCR6, or else installed into the build folder.
# If $PROF_TEST_ROCM names an installation of ROCm 7, it takes that one's runtime and aqlprofile.
set -euo pipefail

here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
lib=$here/../../lib
build=$(realpath "$1")
cc=$2
cxx=$3
shift 3
named=${PROF_TEST_ROCM:-${PROF_ROCR6:-}}
prefix=$(realpath -m "${named:-$build/rocr6}")
runtime=$prefix/lib/libhsa-runtime64.so.1
# shellcheck source=tests/support/script.sh
source "$here/../support/script.sh"

[[ $(uname -m) == x86_64 ]] || skip hsa.rocr6 "the simulated device fits ROCr 6.3 on x86-64 only"
if [[ ! -e $runtime ]]; then
    [[ -z $named ]] || fail "PROF_TEST_ROCM or PROF_ROCR6 is set, but there is no $runtime"
    need_commands hsa.rocr6 micromamba
    if ! timeout 400 micromamba create --yes --quiet --prefix "$prefix" --override-channels \
        --channel conda-forge rocr-runtime=6.3.3; then
        rm -rf "$prefix"
        skip hsa.rocr6 "micromamba could not install rocr-runtime 6.3.3"
    fi
fi

"$cc" -c -I"$lib" -I"$here/../../include" "$lib/sources/hsa/runtime/layout.c" -o layout.o
"$cxx" -std=c++17 -I"$lib" -isystem "$prefix/include" "$here/programs/header_check.cpp" layout.o \
    -o header_check
./header_check

# The device must have this runtime's idea of the driver's structs.
"$cc" -O2 -g -shared -fPIC -fvisibility=hidden -D_GNU_SOURCE -DROCR_6 \
    -isystem "$prefix/include" -isystem "$prefix/include/hsakmt" \
    -isystem "$prefix/include/libdrm" "$here"/device/*.c -Wl,-soname,libdtif.so \
    -o device.so -pthread -ldl

# LD_PRELOAD splits at spaces, which the path of the build folder may have.
ln -s "$prefix/lib" lib
preloaded=$PWD/lib/libhsa-runtime64.so.1
if [[ -n ${PROF_TEST_ROCM:-} ]]; then
    export PROF_TEST_ROCM=$prefix HSA_ENABLE_DTIF=${HSA_ENABLE_DTIF:-1}
else
    # This runtime needs its own libstdc++, also in C++ children such as a sanitizer's symbolizer.
    preloaded+=" $PWD/lib/libstdc++.so.6"
fi
LD_PRELOAD="$preloaded $PWD/device.so" "$build/test_hsa" --verbose "$@"
