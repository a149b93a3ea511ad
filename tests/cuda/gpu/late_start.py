"""Starts CUDA late, in a forked worker and then itself, and checks what it has of prof meanwhile."""

import os
from pathlib import Path

import torch


def has_prof_threads() -> bool:
    return any(comm.read_text().startswith("prof-") for comm in Path("/proc/self/task").glob("*/comm"))


def loaded_cuptis() -> set[str]:
    lines = Path("/proc/self/maps").read_text().splitlines()
    return {line.split()[-1] for line in lines if "/libcupti" in line}


def launch_one_kernel(region: str) -> None:
    assert not has_prof_threads()
    own = loaded_cuptis()
    with torch.cuda.nvtx.range(region):
        torch.ones(8, device="cuda")
        torch.cuda.synchronize()
    assert has_prof_threads()
    assert not own or loaded_cuptis() == own


def main() -> None:
    if os.fork() == 0:
        launch_one_kernel("worker")
        os._exit(0)
    assert os.wait()[1] == 0
    launch_one_kernel("parent")
    if os.fork() == 0:
        os._exit(has_prof_threads())
    assert os.wait()[1] == 0


if __name__ == "__main__":
    main()
