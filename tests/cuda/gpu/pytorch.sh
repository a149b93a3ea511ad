#!/usr/bin/env bash
# Usage: pytorch.sh PROF_COMMAND
# An unmodified training loop: prof counts the kernels that torch.profiler does, and sees NVTX.
prof=$(realpath "$1")
folder=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
# shellcheck source=tests/support/script.sh
source "$folder/../../support/script.sh"

[[ -e /dev/nvidiactl ]] || skip cuda_pytorch "there is no NVIDIA GPU"
need_commands cuda_pytorch python3 jq
python3 -c 'import importlib.util as u, sys; sys.exit(not u.find_spec("torch"))' ||
    skip cuda_pytorch "PyTorch is not installed"

# Side by side, since most of their time goes to starting PyTorch.
train=(python3 "$folder/train.py")
"${train[@]}" --torch-profiler >torch.txt &
with_torch=$!
"$prof" run -o both.prof --gpu -- "${train[@]}" --torch-profiler >/dev/null 2>warnings.txt &
with_both=$!
"$prof" run -o train.prof --gpu -- "${train[@]}"
wait "$with_torch"

expected=$(awk '$1 == "kernels" { print $2 }' torch.txt)
found=$("$prof" report --format json train.prof | jq '[.kernels[].calls] | add')
echo "measured: torch.profiler counts $expected kernels, and prof $found"
[[ $found == "$expected" ]] || fail "the counts differ"
assert_whole "$prof" train.prof
assert_calls "$prof" train.prof step 220
assert_calls "$prof" train.prof forward 220

# torch.profiler inside prof takes CUPTI's records. The program must live, and prof must say so.
wait "$with_both" || fail "with both profilers: $(cat warnings.txt)"
found=$("$prof" report --format json both.prof | jq '[.kernels[].calls] | add')
echo "measured: beside torch.profiler, prof counts $found"
[[ $found == "$expected" ]] || assert_matches warnings.txt 'another CUPTI client'

# Each range begins before CUDA starts, and has the kernel that is launched in it.
"$prof" run -o late.prof --gpu -- python3 -W ignore "$folder/late_start.py"
assert_whole "$prof" late.prof
assert_json '([.kernels[].calls] | add) == 2 and
    ([.regions[] | select(.gpu_total_ns > 0) | .name] | sort) == ["parent", "worker"]' \
    "$prof" report --format json late.prof

# The hardware's counters are claimed from within cuInit() too.
for option in --gpu-pc-sample --gpu-counters=cycles; do
    rm -rf hardware.prof
    "$prof" run -o hardware.prof "$option" --gpu-dispatches 1-50 -- "${train[@]}" --steps 3
    assert_json '[.sources[] | select(.name == "cuda") | .state] == ["available"]' \
        "$prof" info --format json hardware.prof
done

# NVML from outside, and beside CUPTI inside.
for option in --threads --gpu; do
    rm -rf nvml.prof
    timeout 60 "$prof" run -o nvml.prof "$option" --counters nvml.power -- "${train[@]}" --steps 3
    assert_json '(.counters[] | select(.name == "nvml.power") | .min > 0) and
        all(.sources[]; .name == "hsa" or .state == "available")' \
        "$prof" report --format json nvml.prof
done

CUDA_VISIBLE_DEVICES='' "$prof" run -o none.prof --gpu -- \
    python3 -c 'import ctypes; assert ctypes.CDLL("libcuda.so.1").cuInit(0)'
assert_json '[.sources[] | select(.name == "cuda") | .state] == ["unavailable"]' \
    "$prof" info --format json none.prof
