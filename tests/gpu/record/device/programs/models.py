"""The models that the PyTorch programs run."""

import contextlib

import torch
from torch import nn
from torch.nn import functional

WIDTH, HEADS, SHARED_HEADS, HIDDEN, WORDS, CONTEXT = 2048, 16, 4, 5632, 32000, 2048
HEAD_WIDTH = WIDTH // HEADS


def normalized(x, weight):
    """Spelled out, as most published models do, so that it is several small kernels."""
    wide = x.float()
    return weight * (wide * torch.rsqrt(wide.pow(2).mean(-1, keepdim=True) + 1e-6)).to(x.dtype)


def rotated(x, cos, sin):
    low, high = x.chunk(2, dim=-1)
    return x * cos + torch.cat((-high, low), dim=-1) * sin


class DecoderLayer(nn.Module):
    def __init__(self):
        super().__init__()
        self.scales = nn.Parameter(torch.ones(2, WIDTH))
        sizes = {
            "query": (WIDTH, WIDTH),
            "key": (WIDTH, SHARED_HEADS * HEAD_WIDTH),
            "value": (WIDTH, SHARED_HEADS * HEAD_WIDTH),
            "mix": (WIDTH, WIDTH),
            "gate": (WIDTH, HIDDEN),
            "up": (WIDTH, HIDDEN),
            "down": (HIDDEN, WIDTH),
        }
        for name, size in sizes.items():
            self.add_module(name, nn.Linear(*size, bias=False))
        self.register_buffer("cache", torch.randn(2, 1, SHARED_HEADS, CONTEXT, HEAD_WIDTH))

    def forward(self, x, position, cos, sin, visible):
        y = normalized(x, self.scales[0])
        query, key, value = (
            part(y).view(1, 1, -1, HEAD_WIDTH).transpose(1, 2) for part in (self.query, self.key, self.value)
        )
        keys, values = self.cache
        keys.index_copy_(2, position, rotated(key, cos, sin))
        values.index_copy_(2, position, value)
        attended = functional.scaled_dot_product_attention(
            rotated(query, cos, sin), keys, values, attn_mask=visible, enable_gqa=True
        )
        x = x + self.mix(attended.transpose(1, 2).reshape(1, 1, WIDTH))
        y = normalized(x, self.scales[1])
        return x + self.down(functional.silu(self.gate(y)) * self.up(y))


class Decoder(nn.Module):
    """Eight layers in Llama's form. A call decodes one token."""

    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(WORDS, WIDTH)
        self.layers = nn.ModuleList(DecoderLayer() for _ in range(8))
        self.scale = nn.Parameter(torch.ones(WIDTH))
        self.head = nn.Linear(WIDTH, WORDS, bias=False)
        self.register_buffer("positions", torch.arange(CONTEXT))
        rates = 10_000 ** (-torch.arange(0, HEAD_WIDTH, 2) / HEAD_WIDTH)
        angles = torch.outer(self.positions.float(), rates).repeat(1, 2)
        self.register_buffer("cos", angles.cos())
        self.register_buffer("sin", angles.sin())

    def forward(self, token, position):
        x = self.embedding(token)
        context = (position, self.cos[position], self.sin[position], (self.positions <= position).view(1, 1, 1, -1))
        for layer in self.layers:
            x = layer(x, *context)
        return self.head(normalized(x, self.scale))


def decode_steps():
    """One step of the decoder, eagerly and as a graph."""
    with torch.device("cuda"):
        model = Decoder().bfloat16().requires_grad_(False)
        token, position = torch.tensor([[17]]), torch.tensor([1024])

    def eager():
        return model(token, position)

    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(3):
            eager()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        logits = eager()

    def replay():
        graph.replay()
        return logits

    return eager, replay


def training_step(named=False):
    """One step of ResNet-18 at batch 32, in mixed precision. It returns the first layer's weights."""
    import torchvision

    torch.backends.cudnn.deterministic = True
    model = torchvision.models.resnet18().cuda()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)
    images, labels = torch.randn(32, 3, 224, 224, device="cuda"), torch.randint(1000, (32,), device="cuda")
    phase = torch.cuda.nvtx.range if named else contextlib.nullcontext

    def step():
        with phase("forward"), torch.autocast("cuda", torch.bfloat16):
            loss = functional.cross_entropy(model(images), labels)
        with phase("backward"):
            loss.backward()
        with phase("optimizer"):
            optimizer.step()
            optimizer.zero_grad()
        return model.conv1.weight.detach()

    return step
