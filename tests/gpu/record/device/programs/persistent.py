"""Times persistent kernels as it is asked to, and then prints hashes of their results."""

import json
from functools import partial

import torch
import triton
import triton.language as tl
from pytorch import attention, gpu_us, randn, serve

SIDE, TILE, DEPTH = 4096, 128, 64


@triton.jit
def multiply_tiles(left, right, product, side: tl.constexpr, tile: tl.constexpr, depth: tl.constexpr):
    across: tl.constexpr = side // tile
    for number in range(tl.program_id(0), across * across, tl.num_programs(0)):
        rows = number // across * tile + tl.arange(0, tile)
        columns = number % across * tile + tl.arange(0, tile)
        sums = tl.zeros((tile, tile), tl.float32)
        for first in range(0, side, depth):
            inner = first + tl.arange(0, depth)
            from_left = tl.load(left + rows[:, None] * side + inner[None, :])
            from_right = tl.load(right + inner[:, None] * side + columns[None, :])
            sums = tl.dot(from_left, from_right, sums)
        tl.store(product + rows[:, None] * side + columns[None, :], sums.to(tl.bfloat16))


def in_triton(matrix, product):
    sms = torch.cuda.get_device_properties(0).multi_processor_count
    multiply_tiles[(sms,)](matrix, matrix, product, SIDE, TILE, DEPTH, num_warps=8)
    return product


def timed_in_range(name, operation):
    return gpu_us(torch.cuda.nvtx.range(name)(operation))


def main():
    torch.manual_seed(0)
    matrix = randn(SIDE, SIDE)
    operations = {
        "Triton": partial(in_triton, matrix, torch.empty_like(matrix)),
        "cuBLAS": lambda: matrix @ matrix,
        "cuDNN": attention(4096),
    }
    timings = {name: partial(timed_in_range, name, operation) for name, operation in operations.items()}
    print(json.dumps(serve(timings, operations)))


if __name__ == "__main__":
    main()
