"""A PyTorch training loop that knows nothing of prof. Its kernels are short, so overhead shows."""

import argparse
import statistics
import time

import torch

WARM_UP_STEPS = 20
STEPS = 200


def train() -> list[float]:
    """Returns the seconds that each step took."""
    torch.manual_seed(1)
    layer = torch.nn.TransformerEncoderLayer(256, 4, 1024, batch_first=True)
    model = torch.nn.TransformerEncoder(layer, 4).cuda()
    optimizer = torch.optim.AdamW(model.parameters())
    inputs = torch.randn(16, 64, 256, device="cuda")
    targets = torch.randn(16, 64, 256, device="cuda")

    durations = []
    for _ in range(WARM_UP_STEPS + STEPS):
        start = time.perf_counter()
        with torch.cuda.nvtx.range("step"):
            with torch.cuda.nvtx.range("forward"):
                loss = torch.nn.functional.mse_loss(model(inputs), targets)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            torch.cuda.synchronize()
        durations.append(time.perf_counter() - start)
    torch.cuda.nvtx.mark("trained")
    return durations[WARM_UP_STEPS:]


def train_under_profiler(counts_kernels: bool) -> list[float]:
    """With CUDA activity alone, which is torch.profiler at its cheapest."""
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profiler:
        durations = train()
    if counts_kernels:
        kernels = [
            event
            for event in profiler.profiler.kineto_results.events()
            if event.device_type() == torch.autograd.DeviceType.CUDA
            and not event.is_user_annotation()
            and not event.name().startswith(("Memcpy", "Memset"))
        ]
        print("kernels", len(kernels))
    return durations


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--torch-profiler", action="store_true", help="run under torch.profiler")
    parser.add_argument("--count", action="store_true", help="print how many kernels that saw")
    arguments = parser.parse_args()
    durations = train_under_profiler(arguments.count) if arguments.torch_profiler else train()
    print("step_ms", statistics.mean(durations) * 1000)


if __name__ == "__main__":
    main()
