"""A small library with an op for each thing that the bundled one lacks."""

SPECS = """\
name: Scale
inputs:
  x: {dtype: T, shape: [B..., D]}
  weight: {dtype: T, shape: [D]}
outputs:
  y: {dtype: T, shape: x.shape}
attrs:
  T: {type: dtype, choices: [floats]}
requires: [D <= 1000]
independent: [B]
kernel: for_jax_kernels:scale
gradient:
  x: lib.scale(grad(y), weight)
  weight: grad(y) * x
---
name: Center
inputs:
  x: {dtype: float32, shape: [B...]}
outputs:
  y: {dtype: float32, shape: x.shape}
kernel: for_jax_kernels:center
---
name: Rows
inputs:
  x: {dtype: float32, shape: [N, D]}
outputs:
  y: {dtype: float32, shape: [N]}
independent: [N]
kernel: for_jax_kernels:rows
gradient:
  x: grad(y)[:, None] * (x * 0 + 1)
---
name: Square
inputs:
  x: {dtype: float32, shape: [N]}
outputs:
  y: {dtype: float32, shape: [N]}
  twice: {dtype: float32, shape: [N], saved: true}
kernel: for_jax_kernels:square
gradient:
  x: grad(y) * twice
---
name: Take
inputs:
  x: {dtype: float32, shape: [N]}
  at: {dtype: int64, shape: [K], values: {minimum: 0, exclusive_maximum: N}}
outputs:
  y: {dtype: float32, shape: [K]}
  scaled: {dtype: int64, shape: [K]}
attrs:
  factor: {type: int, default: 1}
kernel: for_jax_kernels:take
gradient:
  x: lib.put(grad(y), at, size=N)
---
name: Put
inputs:
  y: {dtype: float32, shape: [K]}
  at: {dtype: int64, shape: [K]}
outputs:
  x: {dtype: float32, shape: [size]}
attrs:
  size: {type: int}
kernel: for_jax_kernels:put
---
name: Dropout
inputs:
  x: {dtype: float32, shape: [N]}
outputs:
  y: {dtype: float32, shape: [N]}
random: true
kernel: for_jax_kernels:dropout
backends:
  traced: {kernel: "for_jax_kernels:dropout_in_jax", arrays: jax, when: N == 50}
gradient:
  x: lib.dropout(grad(y))
---
name: Triple
inputs:
  x: {dtype: float32, shape: [N]}
outputs:
  y: {dtype: float32, shape: [N]}
kernel: for_jax_kernels:triple
backends:
  missing: {kernel: "for_jax_kernels:not_there", arrays: jax, device: tpu}
  gpu: {kernel: "for_jax_kernels:triple_in_jax", arrays: jax, device: cuda}
  pallas: {kernel: "for_jax_kernels:triple_in_pallas", arrays: jax, when: N == 8}
  wrong: {kernel: "for_jax_kernels:first_half", arrays: jax, when: N == 6}
gradient:
  x: grad(y) * 3
---
name: Average
inputs:
  x: {dtype: float16, shape: [N]}
outputs:
  y: {dtype: float16, shape: [N]}
kernel: for_jax_kernels:average
gradient:
  x: grad(y) / N
---
name: Odd
inputs:
  x: {dtype: float32, shape: [N]}
  bias: {dtype: float32, shape: [N], optional: true}
outputs:
  y: {dtype: float32, shape: [N]}
attrs:
  how: {type: string, default: ""}
  number: {type: number, default: 0}
kernel: for_jax_kernels:odd
"""

KERNELS = """\
import jax
import jax.numpy as jnp
import numpy as np

CALLS = []


def scale(x, weight):
    CALLS.append((x.shape, x.ctypes.data))
    return x * weight


def center(x):
    return x - x.mean()


def rows(x):
    CALLS.append(x.shape)
    return x.sum(1)


def square(x):
    return x * x, 2 * x


def take(x, at, *, factor):
    CALLS.append(at.dtype)
    return x[at], at * factor


def put(y, at, *, size):
    return np.bincount(at, y, size).astype(np.float32)


def dropout(context, x):
    return x * (np.random.default_rng(context.seed).random(x.shape) < 0.5)


def dropout_in_jax(context, x):
    return x * jax.random.bernoulli(context.seed, 0.5, x.shape)


def triple(x):
    CALLS.append("numpy")
    return 3 * x


def triple_in_jax(x):
    return jnp.sign(x) * jnp.abs(x) * 3


def triple_in_pallas(x):
    from jax.experimental import pallas

    def kernel(x_ref, y_ref):
        y_ref[...] = 3 * x_ref[...]

    shape = jax.ShapeDtypeStruct(x.shape, x.dtype)
    return pallas.pallas_call(kernel, shape, interpret=True)(x)


def first_half(x):
    return x[:3]


def average(x):
    return (x / np.float32(len(x))).astype(np.float16)


def odd(x, bias, *, how, number):
    CALLS.append((bias is None, how, number))
    if how == "write":
        x[0] = 1
    if how == "fail":
        raise KeyError("no such thing")
    return x[:1] if how == "short" else x
"""
