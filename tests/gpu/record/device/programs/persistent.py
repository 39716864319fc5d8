"""Times persistent kernels as it is asked to, and then prints hashes of their results."""

import importlib.util
import json
import sys
from functools import partial
from pathlib import Path

import torch
import triton
import triton.language as tl
from pytorch import attention, gpu_us, randn, serve

SIDE, TILE, DEPTH = 4096, 128, 64


def load_phases():
    """smscope.triton alone, since the rest of the package is not built with the agent."""
    path = Path(__file__).resolve().parents[5] / "app/python/smscope/triton.py"
    spec = importlib.util.spec_from_file_location("smscope_triton", path)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


phases = load_phases()


@triton.jit
def multiply_tiles(
    left, right, product, side: tl.constexpr, tile: tl.constexpr, depth: tl.constexpr, named: tl.constexpr
):
    across: tl.constexpr = side // tile
    for number in range(tl.program_id(0), across * across, tl.num_programs(0)):
        rows = number // across * tile + tl.arange(0, tile)
        columns = number % across * tile + tl.arange(0, tile)
        sums = tl.zeros((tile, tile), tl.float32)
        if named:
            phases.begin("multiply", number)
        for first in range(0, side, depth):
            inner = first + tl.arange(0, depth)
            from_left = tl.load(left + rows[:, None] * side + inner[None, :])
            from_right = tl.load(right + inner[:, None] * side + columns[None, :])
            sums = tl.dot(from_left, from_right, sums)
        if named:
            phases.end("multiply")
        tl.store(product + rows[:, None] * side + columns[None, :], sums.to(tl.bfloat16))


def in_triton(matrix, product, named=False):
    sms = torch.cuda.get_device_properties(0).multi_processor_count
    multiply_tiles[(sms,)](matrix, matrix, product, SIDE, TILE, DEPTH, named, num_warps=8)
    return product


def timed_in_range(name, operation):
    return gpu_us(torch.cuda.nvtx.range(name)(operation))


def main():
    torch.manual_seed(0)
    matrix = randn(SIDE, SIDE)
    operations = {
        "Triton": partial(in_triton, matrix, torch.empty_like(matrix)),
        "Triton with phases": partial(in_triton, matrix, torch.empty_like(matrix), named=True),
        "cuBLAS": lambda: matrix @ matrix,
        "cuDNN": attention(4096),
    }
    timings = {name: partial(timed_in_range, name, operation) for name, operation in operations.items()}
    print(json.dumps(serve(timings, operations)))


if __name__ == "__main__":
    main()
