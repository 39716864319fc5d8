"""A small program for each framework but PyTorch: frameworks.py NAME. Each prints hashes of its results as JSON."""

import hashlib
import json
import os
import sys

import numpy

RANDOM = numpy.random.default_rng(0)


def digest(array):
    return hashlib.sha256(numpy.ascontiguousarray(array)).hexdigest()[:12]


def with_jax():
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    os.environ["XLA_FLAGS"] = "--xla_gpu_autotune_level=0 --xla_gpu_graph_min_graph_size=2"
    import jax
    from jax import numpy as jnp

    def loss(weights, x):
        for layer in weights:
            x = jax.nn.gelu(x @ layer)
            x = x / jnp.linalg.norm(x, axis=-1, keepdims=True)
        return jax.nn.logsumexp(x, axis=-1).mean()

    @jax.jit
    def step(weights, x):
        return [layer - 0.1 * slope for layer, slope in zip(weights, jax.grad(loss)(weights, x), strict=True)]

    weights = [jnp.asarray(RANDOM.standard_normal((256, 256), dtype="f")) for _ in range(3)]
    x = jnp.asarray(RANDOM.standard_normal((4096, 256), dtype="f"))
    for _ in range(8):
        weights = step(weights, x)
    # XLA gives these two functions' kernels the same name.
    others = [jax.jit(lambda x, power=power: x**power + power)(x) for power in (2, 3)]
    return [digest(array) for array in (*weights, *others, jnp.sort(x[0]))]


def with_triton():
    import torch
    import triton
    import triton.language as tl

    @triton.jit
    def matmul(left, right, out, SIZE: tl.constexpr, TILE: tl.constexpr, SCALE: tl.constexpr):
        rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
        columns = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
        total = tl.zeros((TILE, TILE), tl.float32)
        for start in range(0, SIZE, 64):
            inner = start + tl.arange(0, 64)
            total += tl.dot(
                tl.load(left + rows * SIZE + inner[None, :]), tl.load(right + inner[:, None] * SIZE + columns)
            )
        tl.store(out + rows * SIZE + columns, total * SCALE)

    left, right = (torch.from_numpy(RANDOM.standard_normal((1024, 1024)).astype("e")).cuda() for _ in range(2))
    out = torch.empty(1024, 1024, device="cuda")
    sums = []
    # Each form is another module, with a kernel of the same name.
    for tile, scale in [(64, 1), (128, 2), (64, 3), (64, 1)]:
        matmul[(1024 // tile, 1024 // tile)](left, right, out, 1024, tile, scale)
        sums.append(digest(out.cpu().numpy()))
    return sums


def with_cupy():
    import cupy

    module = cupy.RawModule(
        code="""
        __constant__ float taps[8];
        extern "C" __global__ void filter(const float* in, float* out) {
            const int at = blockIdx.x * blockDim.x + threadIdx.x;
            float sum = 0;
            for (int tap = 0; tap < 8; ++tap) sum += taps[tap] * in[at + tap];
            out[at] = sum;
        }"""
    )
    taps = cupy.ndarray(8, "f", module.get_global("taps"))
    signal, out = cupy.asarray(RANDOM.standard_normal(65536 + 8, dtype="f")), cupy.empty(65536, "f")
    sums = []
    for turn in range(4):
        # From the host, and then by a kernel.
        if turn < 2:
            taps.set(RANDOM.standard_normal(8, dtype="f"))
        else:
            taps *= 2
        module.get_function("filter")((256,), (256,), (signal, out))
        sums.append(digest(out.get()))
    return [*sums, digest(cupy.fft.fft(out).get()), digest(cupy.sort(out).get())]


def with_numba():
    # numba-cuda 0.x still looks for functions that NumPy 2.4 and 2.5 removed.
    for old, new in {"row_stack": "vstack", "trapz": "trapezoid", "in1d": "isin"}.items():
        vars(numpy).setdefault(old, getattr(numpy, new))
    from numba import cuda, float32

    @cuda.jit
    def reverse_and_count(values, count):
        shared = cuda.shared.array(128, float32)
        at = cuda.grid(1)
        shared[cuda.threadIdx.x] = values[at]
        cuda.syncthreads()
        values[at] = 2 * shared[127 - cuda.threadIdx.x] + 1
        if values[at] > 0:
            cuda.atomic.add(count, 0, 1)

    values, count = cuda.to_device(RANDOM.standard_normal(128 * 512, dtype="f")), cuda.to_device(numpy.zeros(1, "i"))
    for _ in range(3):
        reverse_and_count[512, 128](values, count)
    return [digest(values.copy_to_host()), digest(count.copy_to_host())]


PROGRAMS = {"jax": with_jax, "triton": with_triton, "cupy": with_cupy, "numba": with_numba}

if __name__ == "__main__":
    print(json.dumps(PROGRAMS[sys.argv[1]]()))
