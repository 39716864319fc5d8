"""Plain PyTorch programs: pytorch.py NAME. Most print hashes of their results as JSON."""

import hashlib
import json
import sys
import time

import models
import torch
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel


def randn(*shape, dtype=torch.bfloat16):
    return torch.randn(*shape, device="cuda", dtype=dtype)


def digest(tensor):
    data = tensor.detach().contiguous().flatten().view(torch.uint8)
    return hashlib.sha256(data[: 1 << 25].cpu().numpy()).hexdigest()[:12]


def attention(length):
    query, key, value = (randn(4, 16, length, 128) for _ in range(3))

    def run():
        with sdpa_kernel(SDPBackend.CUDNN_ATTENTION):
            return functional.scaled_dot_product_attention(query, key, value, is_causal=True)

    return run


def operations():
    half, full = randn(4096, 4096), randn(2048, 2048, dtype=torch.float32)
    long, odd = randn(1 << 25, dtype=torch.float32), randn(1_000_003, dtype=torch.float32)
    rows, images, filters = randn(32768, 1024), randn(32, 64, 56, 56), randn(128, 64, 3, 3)
    return {
        "matmul bf16": lambda: half @ half,
        "matmul fp32": lambda: full @ full,
        "attention": attention(2048),
        "add": lambda: long + long,
        "softmax": lambda: rows.softmax(-1),
        "layer norm": lambda: functional.layer_norm(rows, (1024,)),
        "sum": lambda: rows.sum(0),
        "convolution": lambda: functional.conv2d(images, filters),
        "sort": lambda: odd.sort().values,
        "transpose": lambda: half[:, :4001].t().contiguous(),
    }


def gpu_us(operation):
    """Launches queue up behind a wait, so that only the GPU's time counts, with any gaps between kernels."""
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    torch.cuda._sleep(4_000_000)
    start.record()
    for _ in range(4):
        operation()
    end.record()
    end.synchronize()
    return 1000 * start.elapsed_time(end) / 4


def step_us(step, times):
    """The median, with the host waiting for the GPU after each step."""
    samples = []
    for _ in range(times):
        start = time.perf_counter()
        step()
        torch.cuda.synchronize()
        samples.append(time.perf_counter() - start)
    return 1e6 * sorted(samples)[times // 2]


def serve(timings, results):
    """Reads a name and prints microseconds, until the input ends. Other runs take turns with this one."""
    for timing in timings.values():
        timing()
    print("ready", flush=True)
    for name in sys.stdin:
        print(timings[name.strip()](), flush=True)
    return {name: digest(result()) for name, result in results.items()}


def timed_operations():
    all_operations = operations()
    return serve({name: lambda run=run: gpu_us(run) for name, run in all_operations.items()}, all_operations)


def timed_decode():
    eager, replay = models.decode_steps()
    timings = {"eager decode": lambda: step_us(eager, 7), "graph decode": lambda: step_us(replay, 100)}
    return serve(timings, {"eager": eager, "graph": replay})


def timed_decode_in_range():
    _, replay = models.decode_steps()
    step_us(replay, 3)
    torch.cuda.profiler.start()
    return serve({"graph in range": lambda: step_us(replay, 20)}, {"graph": replay})


def timed_training():
    step = models.training_step()
    return serve({"ResNet-18 step": lambda: step_us(step, 5)}, {"weights": step})


def small_model():
    layers = [torch.nn.Linear(256, 512), torch.nn.GELU(), torch.nn.LayerNorm(512), torch.nn.Linear(512, 256)]
    return torch.nn.Sequential(*layers, torch.nn.Softmax(-1)).cuda().requires_grad_(False)


def compiled():
    # Inductor would otherwise time several forms of a reduction, and they round differently.
    torch.use_deterministic_algorithms(True, warn_only=True)
    model, sums = small_model(), {}
    for mode in ("default", "reduce-overhead"):
        run = torch.compile(model, mode=mode)
        for turn in range(4):
            with torch.cuda.nvtx.range(mode):
                sums[f"{mode} {turn}"] = digest(run(randn(64, 256, dtype=torch.float32)))
    return sums


def named_operators():
    left, right = randn(64, 128), randn(128, 32)
    with torch.autograd.profiler.emit_nvtx(record_shapes=True), torch.cuda.nvtx.range("outer"):
        with torch.cuda.nvtx.range("inner"):
            product = left @ right
    return {"product": digest(product)}


def example(name, operation, times):
    step_us(operation, 10)
    torch.cuda.profiler.start()
    for _ in range(times):
        with torch.cuda.nvtx.range(name):
            operation()
    torch.cuda.synchronize()
    torch.cuda.profiler.stop()
    return {}


def matmul_example():
    full, half = randn(2304, 2304, dtype=torch.float32), randn(4096, 4096)
    return example("matmul", lambda: (full @ full, half @ half), 1)


PROGRAMS = {
    "timed-operations": timed_operations,
    "timed-decode": timed_decode,
    "timed-decode-in-range": timed_decode_in_range,
    "timed-training": timed_training,
    "compiled": compiled,
    "named-operators": named_operators,
    "matmul": matmul_example,
    "attention": lambda: example("attention", attention(4096), 1),
    "resnet18": lambda: example("step", models.training_step(named=True), 3),
}

if __name__ == "__main__":
    torch.manual_seed(0)
    print(json.dumps(PROGRAMS[sys.argv[1]]()))
