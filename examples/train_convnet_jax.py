"""Trains a small convolutional net on the bundled ops, with `jax.grad` and `jax.jit`.

The net learns which of four ways a bar runs in a noisy picture.
"""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.typing import NDArray

from opwright_tf import jax as ops

SIZE = 8
CHANNELS = 16
BATCH = 32
STEPS = 120
BARS = np.array(
    [[[0] * 3, [1] * 3, [0] * 3], [[0, 1, 0]] * 3, np.eye(3), np.eye(3)[::-1]]
)

Weights = dict[str, Array]
Statistics = tuple[Array, Array]


def pictures(count: int, seed: int) -> tuple[NDArray[Any], NDArray[Any]]:
    random = np.random.default_rng(seed)
    labels = random.integers(len(BARS), size=count)
    images = random.normal(0, 0.1, (count, SIZE, SIZE, 1)).astype(np.float32)
    for image, label in zip(images, labels, strict=True):
        row, column = random.integers(SIZE - 2, size=2)
        image[row : row + 3, column : column + 3, 0] += BARS[label]
    return images, labels


def net(
    weights: Weights, statistics: Statistics, images: Any, is_training: bool
) -> tuple[Array, Statistics]:
    """Each label's log-probability, and the new running mean and variance."""
    x = ops.conv2d(images, weights["filter"], strides=[1, 1, 1, 1], padding="SAME")
    normal = ops.fused_batch_norm_v2(
        x,
        weights["scale"],
        weights["offset"],
        *statistics,
        exponential_avg_factor=0.1,
        is_training=is_training,
    )
    features = ops.max(ops.relu(normal.y), [1, 2])
    scores = ops.log_softmax(ops.mat_mul(features, weights["dense"]))
    return scores, (normal.batch_mean, normal.batch_variance)


@jax.jit
def train(
    weights: Weights, statistics: Statistics, images: Array, labels: Array
) -> tuple[Weights, Statistics, Array]:
    def loss_of(weights: Weights) -> tuple[Array, Statistics]:
        scores, new = net(weights, statistics, images, is_training=True)
        return -scores[jnp.arange(len(labels)), labels].mean(), new

    (loss, new), grads = jax.value_and_grad(loss_of, has_aux=True)(weights)
    return jax.tree.map(lambda w, grad: w - 0.3 * grad, weights, grads), new, loss


def main() -> None:
    weights = {
        "filter": jax.random.normal(jax.random.key(0), (3, 3, 1, CHANNELS)) / 3,
        "scale": jnp.ones(CHANNELS),
        "offset": jnp.zeros(CHANNELS),
        "dense": jnp.zeros((CHANNELS, len(BARS))),
    }
    statistics = jnp.zeros(CHANNELS), jnp.ones(CHANNELS)
    for step in range(STEPS):
        weights, statistics, loss = train(weights, statistics, *pictures(BATCH, step))
        if step % 20 == 0 or step == STEPS - 1:
            print(f"Step {step:3}: loss {loss:.3f}")

    images, labels = pictures(500, seed=STEPS)
    scores, _ = net(weights, statistics, images, is_training=False)
    right = (scores.argmax(1) == labels).mean()
    print(f"It is right on {right:.0%} of 500 new pictures.")


if __name__ == "__main__":
    main()
