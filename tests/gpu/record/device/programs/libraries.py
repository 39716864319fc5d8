"""Runs many of NVIDIA's and PyTorch's kernels: libraries.py GROUP.

Prints, as JSON, a hash of each case's result. Each case runs in an NVTX range of its name.
"""

import hashlib
import json
import sys
import warnings
from itertools import product

import torch
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

FLOATS = (torch.float16, torch.bfloat16, torch.float32, torch.float64)
WHOLE = (torch.uint8, torch.int16, torch.int32, torch.int64)


def values(*shape, dtype):
    if dtype in WHOLE:
        return torch.randint(1, 100, shape, device="cuda", dtype=dtype)
    return torch.randn(*shape, device="cuda", dtype=dtype)


def with_gradients(function, *inputs):
    inputs = [tensor.requires_grad_() for tensor in inputs]
    result = function(*inputs)
    return (result, *torch.autograd.grad(result, inputs, torch.ones_like(result)))


def cublas():
    sizes = [(1, 2048, 2048), (16, 4096, 512), (64, 64, 8192), (127, 255, 511), (512, 512, 512), (2048, 1536, 1024)]
    for dtype, (m, n, k), flipped in product((*FLOATS, torch.complex64), sizes, range(3)):
        left = values(k, m, dtype=dtype).t() if flipped == 1 else values(m, k, dtype=dtype)
        right = values(n, k, dtype=dtype).t() if flipped == 2 else values(k, n, dtype=dtype)
        yield f"mm {dtype} {m} {n} {k} {flipped}", lambda left=left, right=right: left @ right
    for dtype in FLOATS:
        batch, bias = values(32, 96, 96, dtype=dtype), values(96, dtype=dtype)
        yield f"bmm {dtype}", lambda batch=batch: batch @ batch
        yield f"linear {dtype}", lambda batch=batch, bias=bias: functional.linear(batch, batch[0], bias)
        yield f"dot {dtype}", lambda batch=batch: batch.flatten() @ batch.flatten()


def cudnn():
    torch.backends.cudnn.deterministic = True
    forms = [(3, 64, 7, 2, 1), (64, 64, 3, 1, 1), (128, 256, 1, 1, 1), (64, 128, 3, 2, 1), (96, 96, 3, 1, 96)]
    layouts = (torch.contiguous_format, torch.channels_last)
    for dtype, form, layout in product(FLOATS[:3], forms, layouts):
        channels, filters, size, stride, groups = form
        images = values(8, channels, 28, 28, dtype=dtype).contiguous(memory_format=layout)
        weights = values(filters, channels // groups, size, size, dtype=dtype).contiguous(memory_format=layout)

        def convolve(images, weights, stride=stride, groups=groups):
            return functional.batch_norm(
                functional.conv2d(images, weights, None, stride, 1, 1, groups), None, None, training=True
            )

        yield f"conv {dtype} {form} {layout}", lambda f=convolve, i=images, w=weights: with_gradients(f, i, w)
    backends = (SDPBackend.CUDNN_ATTENTION, SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION)
    for backend, dtype, width, causal in product(backends, FLOATS[:2], (64, 128), (False, True)):
        query = values(2, 4, 512, width, dtype=dtype)

        def attend(backend=backend, query=query, causal=causal):
            with sdpa_kernel(backend):
                return functional.scaled_dot_product_attention(query, query, query, is_causal=causal)

        if backend != SDPBackend.CUDNN_ATTENTION or dtype == torch.bfloat16 and causal:
            yield f"attention {backend} {dtype} {width} {causal}", attend
    for kind in (torch.nn.LSTM, torch.nn.GRU):
        network, steps = kind(64, 128).cuda(), values(10, 8, 64, dtype=torch.float32)
        yield f"{kind.__name__}", lambda network=network, steps=steps: network(steps)[0]


def cufft_and_cusparse():
    for dtype, length in product(FLOATS[2:], (8, 64, 100, 243, 256, 1000, 1009, 1024, 4096, 16384, 65536)):
        signal = values(16, length, dtype=dtype)
        yield f"fft {dtype} {length}", lambda x=signal: torch.fft.irfft(torch.fft.fft(torch.fft.rfft(x)))
    for dtype in FLOATS[2:]:
        # Whole numbers add up exactly in any order.
        dense = values(512, 512, dtype=dtype).round()
        thinned = dense * (dense > 1)
        yield f"fft2 {dtype}", lambda dense=dense: torch.fft.fft2(dense)
        for name, sparse in {"csr": thinned.to_sparse_csr(), "coo": thinned.to_sparse()}.items():
            yield f"spmm {dtype} {name}", lambda sparse=sparse, dense=dense: sparse @ dense
            yield f"spmv {dtype} {name}", lambda sparse=sparse, dense=dense: sparse @ dense[0]
            yield f"spgemm {dtype} {name}", lambda sparse=sparse: (sparse @ sparse).to_dense()


def cub_and_reductions():
    cases = {
        "sort": lambda x: x.flatten().sort(stable=True),
        "sort rows": lambda x: x.sort(stable=True),
        "unique": lambda x: x.unique(return_counts=True),
        "nonzero": lambda x: (x > 1).nonzero(),
        "scan": lambda x: (x > 1).flatten().cumsum(0),
        "scan rows": lambda x: x.cumsum(1),
        "topk": lambda x: x.topk(5).values,
        "median": lambda x: x.median(1).values,
        "sum": lambda x: (x.sum(), x.sum(0)),
        "extremes": lambda x: (x.amax(1), x.argmin(0)),
        "gather": lambda x: x[x[:, 0].argsort(stable=True)],
        "join": lambda x: torch.cat((x.t(), x.flip(0).t())).tril(),
    }
    for dtype, (name, case) in product((*FLOATS, *WHOLE), cases.items()):
        x = values(300, 1000, dtype=dtype)
        yield f"{name} {dtype}", lambda case=case, x=x: case(x)


def elementwise():
    unary = ["exp", "log1p", "sin", "tanh", "erf", "sigmoid", "rsqrt", "floor", "abs", "neg"]
    binary = ["add", "mul", "div", "maximum", "atan2", "remainder", "lt"]
    layers = {
        "softmax": lambda x: x.softmax(-1),
        "log_softmax": lambda x: x.log_softmax(1),
        "layer_norm": lambda x: functional.layer_norm(x, x.shape[-1:]),
        "group_norm": lambda x: functional.group_norm(x, 4),
        "gelu": functional.gelu,
        "silu": functional.silu,
        "dropout": functional.dropout,
        "max_pool": lambda x: functional.max_pool2d(x, 2),
        "avg_pool": lambda x: functional.avg_pool2d(x, 2),
        "upsample": lambda x: functional.interpolate(x, scale_factor=2),
        "variance": lambda x: x.var(-1),
    }
    for dtype in FLOATS:
        x = values(4, 16, 32, 64, dtype=dtype)
        for name in unary:
            yield f"{name} {dtype}", lambda name=name, x=x: getattr(torch, name)(x.abs())
        for name in binary:
            yield (
                f"{name} {dtype}",
                lambda name=name, x=x: (getattr(torch, name)(x, x + 1), getattr(torch, name)(x, x[0])),
            )
        for name, layer in layers.items():
            yield f"{name} {dtype}", lambda layer=layer, x=x: with_gradients(layer, x.clone())


GROUPS = {group.__name__: group for group in (cublas, cudnn, cufft_and_cusparse, cub_and_reductions, elementwise)}


def digest(result):
    sum_so_far = hashlib.sha256()
    for tensor in result if isinstance(result, tuple) else (result,):
        sum_so_far.update(tensor.detach().resolve_conj().cpu().contiguous().flatten().view(torch.uint8).numpy())
    return sum_so_far.hexdigest()[:12]


def main():
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    torch.set_num_threads(1)
    sums = {}
    for name, case in GROUPS[sys.argv[1]]():
        try:
            with torch.cuda.nvtx.range(name):
                sums[name] = digest(case())
        except (RuntimeError, NotImplementedError) as error:
            sums[name] = f"refused: {str(error)[:60]}"
    print(json.dumps(sums))


if __name__ == "__main__":
    main()
