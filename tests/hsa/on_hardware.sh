#!/usr/bin/env bash
# Usage: tests/hsa/on_hardware.sh [CRITERION OPTION...]
# Builds in build-amd/ (or $BUILD_DIR), and runs the HSA tests on this machine's AMD GPUs with the
# installed ROCm. Times are then checked for plausibility, as no journal has the true ones.
# $AMD_ARCH, such as gfx942, chooses the GPUs; by default they are those like the first.
# It covers HIP's calls, counters, streaming counters and thread trace too, with the aqlprofile of
# $ROCM_PATH or /opt/rocm. A test that the installation cannot serve is skipped, with the reason.
set -euo pipefail

root=$(realpath "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/../..")
build=${BUILD_DIR:-$root/build-amd}

first_architecture() {
    local version
    version=$(awk '$1 == "gfx_target_version" && $2 > 0 { print $2; exit }' \
        /sys/class/kfd/kfd/topology/nodes/*/properties 2>/dev/null) || true
    [[ -n $version ]] &&
        printf 'gfx%d%x%x' $((version / 10000)) $((version / 100 % 100)) $((version % 100))
}

if ! architecture=${AMD_ARCH:-$(first_architecture)}; then
    echo "The amdgpu driver lists no GPU here. tests/run.sh -R hsa needs none." >&2
    exit 1
fi

cmake -S "$root" -B "$build" -DPROF_BUILD_TESTS=ON -DPROF_TEST_HSA=ON \
    -DPROF_TEST_AMD_ARCH="$architecture"
cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" \
    --target test_hsa hsa_header_check

"$build/tests/hsa/hsa_header_check"
# One at a time, since a GPU has one sampler.
export PROF_TEST_ROCM=${PROF_TEST_ROCM:-${ROCM_PATH:-/opt/rocm}}
PROF_TEST_REAL_GPU=1 exec "$build/tests/hsa/test_hsa" --verbose --jobs 1 "$@"
