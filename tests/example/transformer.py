"""A one-block language model, in the ops of llm_ops and in plain PyTorch.

As a program, `python -m tests.example.transformer RANK FILE` is one of the two processes
that train both under FSDP2. They meet at the file.
"""

import io
import sys
from datetime import timedelta

import torch
from torch import nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

BATCH, TOKENS, CLASSES = 3, 6, 22
HEADS, KEY_HEADS, DEPTH = 4, 2, 6
WIDTH, HIDDEN = HEADS * DEPTH, 10
DROPPED, SMOOTHING, EPSILON = 0.25, 0.1, 1e-5


class Plain:
    """Dropout is given its mask, since no two implementations draw the same one."""

    def norm(self, x, weight):
        return functional.rms_norm(x, weight.shape, weight, EPSILON)

    def rotate(self, x, cos, sin):
        first, second = x.chunk(2, -1)
        turned = first * cos - second * sin, second * cos + first * sin
        return torch.cat(turned, -1).to(x.dtype)

    def attend(self, q, k, v):
        k, v = (x.repeat_interleave(HEADS // KEY_HEADS, 1) for x in (k, v))
        return functional.scaled_dot_product_attention(q, k, v, is_causal=True)

    def gate(self, x):
        gate, value = x.chunk(2, -1)
        return functional.silu(gate) * value

    def drop(self, x, kept):
        return x * kept / (1 - DROPPED)

    def loss(self, logits, target):
        rows, target = logits.flatten(0, 1), target.flatten()
        return functional.cross_entropy(rows, target, label_smoothing=SMOOTHING)


class Fused:
    def __init__(self, ops):
        self.ops = ops

    def norm(self, x, weight):
        return self.ops.rms_norm(x, weight, epsilon=EPSILON)

    def rotate(self, x, cos, sin):
        self.ops.rotary_embedding(x, cos, sin)
        return x

    def attend(self, q, k, v):
        return self.ops.attention(q, k, v, causal=True).y

    def gate(self, x):
        return self.ops.swiglu(x)

    def drop(self, x, kept):
        return self.ops.dropout(x, DROPPED)

    def loss(self, logits, target):
        each = self.ops.cross_entropy(logits, target, label_smoothing=SMOOTHING)
        return each.sum() / (target != -100).sum()


class Block(nn.Module):
    def __init__(self, layers):
        super().__init__()
        self.layers = layers
        self.attention_scale = nn.Parameter(torch.rand(WIDTH) + 0.5)
        self.mlp_scale = nn.Parameter(torch.rand(WIDTH) + 0.5)
        self.q = nn.Linear(WIDTH, WIDTH, bias=False)
        self.k = nn.Linear(WIDTH, KEY_HEADS * DEPTH, bias=False)
        self.v = nn.Linear(WIDTH, KEY_HEADS * DEPTH, bias=False)
        self.up = nn.Linear(WIDTH, 2 * HIDDEN, bias=False)
        self.down = nn.Linear(HIDDEN, WIDTH, bias=False)
        angles = torch.arange(TOKENS)[:, None] * 0.3 ** torch.arange(DEPTH // 2)
        self.register_buffer("cos", angles.cos())
        self.register_buffer("sin", angles.sin())

    def forward(self, x, kept):
        layers = self.layers
        normed = layers.norm(x, self.attention_scale)
        q, k, v = (
            project(normed).unflatten(-1, (-1, DEPTH)).transpose(1, 2)
            for project in (self.q, self.k, self.v)
        )
        q, k = (layers.rotate(each, self.cos, self.sin) for each in (q, k))
        x = x + layers.attend(q, k, v).transpose(1, 2).flatten(2)
        hidden = layers.gate(self.up(layers.norm(x, self.mlp_scale)))
        hidden = layers.drop(hidden, kept)
        return x + self.down(hidden), hidden != 0


class Model(nn.Module):
    """Gives the loss of predicting each next token, and the mask that dropout used."""

    def __init__(self, layers):
        super().__init__()
        torch.manual_seed(0)
        self.layers, self.recomputes = layers, False
        self.embed, self.block = nn.Embedding(CLASSES, WIDTH), Block(layers)
        self.head = nn.Linear(WIDTH, CLASSES, bias=False)

    def forward(self, tokens, target, kept):
        if self.recomputes:
            x, kept = checkpoint(
                self.block, self.embed(tokens), kept, use_reentrant=False
            )
        else:
            x, kept = self.block(self.embed(tokens), kept)
        return self.layers.loss(self.head(x)[:, :-1], target), kept


def batch(seed):
    generator = torch.Generator().manual_seed(seed)
    tokens = torch.randint(CLASSES, (BATCH, TOKENS), generator=generator)
    target = tokens[:, 1:].clone()
    target[0, :2] = -100
    return tokens, target, torch.ones(BATCH, TOKENS, HIDDEN, dtype=torch.bool)


def with_autocast(model):
    model.forward = torch.autocast("cpu", torch.bfloat16)(model.forward)
    return model


def with_checkpoint(model):
    model.recomputes = True
    return model


def with_compile(model):
    # Inductor would spend most of the test on C++ for the plain model.
    backend = "aot_eager" if isinstance(model.layers, Plain) else "inductor"
    return torch.compile(model, fullgraph=True, backend=backend)


def with_export(model):
    file = io.BytesIO()
    torch.export.save(torch.export.export(model, batch(0)), file)
    file.seek(0)
    return torch.export.load(file).module()


def with_fsdp(model):
    from torch.distributed.device_mesh import init_device_mesh
    from torch.distributed.fsdp import fully_shard

    mesh = init_device_mesh("cpu", (2,))
    fully_shard(model.block, mesh=mesh)
    return fully_shard(model, mesh=mesh)


def train_both(ops, wrappers, seed=0):
    """Trains the two models side by side, and compares them at each step."""
    fused, plain = Model(Fused(ops)), Model(Plain())
    for wrap in wrappers:
        fused, plain = wrap(fused), wrap(plain)
    # bfloat16 rounds by up to 1 part in 256, and the two round in different places.
    tolerance = 3e-2 if with_autocast in wrappers else 1e-5
    optimizer = torch.optim.SGD([*fused.parameters(), *plain.parameters()], lr=0.3)
    tokens, target, all_kept = batch(seed)
    losses, masks = [], []
    for _ in range(3):
        optimizer.zero_grad()
        loss, kept = fused(tokens, target, all_kept)
        loss.backward()
        expected, _ = plain(tokens, target, kept)
        expected.backward()
        assert_near("the loss", loss, expected, tolerance)
        pairs = zip(fused.named_parameters(), plain.parameters(), strict=True)
        for (name, ours), theirs in pairs:
            assert_near(name, whole(ours.grad), whole(theirs.grad), tolerance)
        optimizer.step()
        losses.append(loss.item())
        masks.append(kept)
    assert losses[2] < losses[1] < losses[0]
    assert not masks[0].equal(masks[1]) and not masks[1].equal(masks[2])
    assert abs(torch.stack(masks).float().mean() - (1 - DROPPED)) < 0.07


def whole(tensor):
    return tensor.full_tensor() if hasattr(tensor, "full_tensor") else tensor


def assert_near(name, found, expected, tolerance):
    assert found.dtype == expected.dtype, name
    error = ((found - expected).norm() / expected.norm()).item()
    assert error < tolerance, f"{name} is off by {error:.2g} of its norm"


def train_one_rank(rank, file):
    from llm_ops import torch as ops

    torch.distributed.init_process_group(
        "gloo", f"file://{file}", timedelta(minutes=3), world_size=2, rank=rank
    )
    train_both(ops, [with_fsdp], seed=rank)
    torch.distributed.destroy_process_group()


if __name__ == "__main__":
    train_one_rank(int(sys.argv[1]), sys.argv[2])
