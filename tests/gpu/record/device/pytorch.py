"""Plain PyTorch programs for check.py to record: pytorch.py NAME. Each prints its results as JSON."""

import hashlib
import json
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import torch
import triton
import triton.language as tl
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import conv2d, cross_entropy, scaled_dot_product_attention

Operation = Callable[[], Any]


def randn(*shape: int, dtype: Any = torch.float32) -> Any:
    return torch.randn(*shape, device="cuda", dtype=dtype)


@triton.jit
def triton_double(source, target, BLOCK: tl.constexpr):  # type: ignore[no-untyped-def]
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(target + offsets, 2 * tl.load(source + offsets))


def attention() -> Operation:
    q, k, v = (randn(4, 16, 4096, 128, dtype=torch.bfloat16) for _ in range(3))

    def run() -> Any:
        with sdpa_kernel(SDPBackend.CUDNN_ATTENTION):
            return scaled_dot_product_attention(q, k, v, is_causal=True)

    return run


def operations() -> dict[str, Operation]:
    half, full = randn(4096, 4096, dtype=torch.bfloat16), randn(2048, 2048)
    x, y, rows = randn(1 << 26), randn(1 << 26), randn(32768, 1024)
    images, filters = randn(64, 64, 56, 56), randn(128, 64, 3, 3)
    return {
        "matmul bf16": lambda: half @ half,
        "matmul fp32": lambda: full @ full,
        "attention": attention(),
        "add": lambda: x + y,
        "softmax": lambda: rows.softmax(-1),
        "convolution": lambda: conv2d(images, filters, padding=1),
    }


def training_step(batch: int = 32) -> Operation:
    import torchvision

    model = torchvision.models.resnet18().cuda()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)
    images, labels = randn(batch, 3, 224, 224), torch.randint(1000, (batch,), device="cuda")

    def step() -> None:
        with torch.cuda.nvtx.range("forward"):
            loss = cross_entropy(model(images), labels)
        with torch.cuda.nvtx.range("backward"):
            loss.backward()
        with torch.cuda.nvtx.range("optimizer"):
            optimizer.step()
            optimizer.zero_grad()

    return step


def repeat(operation: Operation, times: int) -> None:
    for _ in range(times):
        operation()
        torch.cuda.synchronize()


def wait_for_turn(news: str = "ready") -> None:
    """Several runs warm up together; check.py then gives each the GPU alone."""
    print(news, flush=True)
    sys.stdin.readline()


def checksums() -> dict[str, Any]:
    all_operations = operations()
    x, a = randn(1 << 20), randn(512, 8192)
    doubled = torch.empty_like(x)
    streams = [torch.cuda.Stream(), torch.cuda.Stream()]

    def with_triton() -> Any:
        triton_double[(1024,)](x, doubled, BLOCK=1024)
        return doubled

    def two_streams() -> Any:
        results = []
        for stream in streams:
            with torch.cuda.stream(stream):
                torch.cuda._sleep(20_000_000)
                results.append(a @ a.T)
        torch.cuda.synchronize()
        return results[1]

    def captured() -> Any:
        return (a @ a.T).relu().softmax(-1) + x[0]

    repeat(captured, 1)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        output = captured()

    def replay() -> Any:
        for _ in range(3):
            graph.replay()
        return output

    sums = {}
    for name, operation in {**all_operations, "triton": with_triton, "streams": two_streams, "graph": replay}.items():
        repeat(operation, 2)
        with torch.cuda.nvtx.range(name):
            result = operation()
        sums[name] = hashlib.sha256(result.flatten()[: 1 << 22].float().cpu().numpy()).hexdigest()[:12]
    return sums


def kernel_times() -> dict[str, Any]:
    """Milliseconds for each operation, launched back to back, so that any gap after a kernel counts too."""
    all_operations = operations()
    for operation in all_operations.values():
        repeat(operation, 3)
    wait_for_turn()
    times = {}
    for name, operation in all_operations.items():
        samples = []
        for _ in range(7):
            start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
            torch.cuda._sleep(20_000_000)
            start.record()
            for _ in range(5):
                operation()
            end.record()
            torch.cuda.synchronize()
            samples.append(start.elapsed_time(end) / 5)
        times[name] = statistics.median(samples)
    return times


def training(batch: int = 32) -> dict[str, Any]:
    step = training_step(batch)
    repeat(step, 5)
    wait_for_turn()
    steps = 60
    torch.cuda.profiler.start()
    start = time.perf_counter()
    for _ in range(steps):
        step()
    torch.cuda.synchronize()
    elapsed = time.perf_counter() - start
    torch.cuda.profiler.stop()
    # Making the trace would disturb the runs that follow.
    wait_for_turn(f"{1000 * elapsed / steps:.2f}")
    return {}


def example(name: str, operation: Operation, times: int) -> dict[str, Any]:
    repeat(operation, 10)
    torch.cuda.profiler.start()
    for _ in range(times):
        with torch.cuda.nvtx.range(name):
            operation()
    torch.cuda.synchronize()
    torch.cuda.profiler.stop()
    return {}


def matmul_example() -> dict[str, Any]:
    full, half = randn(2304, 2304), randn(4096, 4096, dtype=torch.bfloat16)
    return example("matmul", lambda: (full @ full, half @ half), 1)


PROGRAMS: dict[str, Callable[[], dict[str, Any]]] = {
    "checksums": checksums,
    "kernel-times": kernel_times,
    "training": training,
    "training-128": lambda: training(128),
    "matmul": matmul_example,
    "attention": lambda: example("attention", attention(), 1),
    "resnet18": lambda: example("step", training_step(), 3),
}

if __name__ == "__main__":
    torch.manual_seed(0)
    print(json.dumps(PROGRAMS[sys.argv[1]]()))
