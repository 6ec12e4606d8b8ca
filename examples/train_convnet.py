"""Trains a small convolutional net on the bundled ops, with PyTorch's autograd.

A thread fills a shuffle queue with noisy pictures of a bar. The net learns which of
four ways the bar runs.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

import opwright_tf as numpy_ops
from opwright_tf import torch as ops

SIZE = 8
BATCH = 32
STEPS = 120
TYPES = ["float32", "int64"]
BARS = np.array(
    [[[0] * 3, [1] * 3, [0] * 3], [[0, 1, 0]] * 3, np.eye(3), np.eye(3)[::-1]]
)


def pictures(count: int, seed: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Sorted by label, so that the net learns only if something shuffles them."""
    random = np.random.default_rng(seed)
    labels = np.sort(random.integers(len(BARS), size=count))
    images = random.normal(0, 0.1, (count, SIZE, SIZE, 1)).astype(np.float32)
    for image, label in zip(images, labels, strict=True):
        row, column = random.integers(SIZE - 2, size=2)
        image[row : row + 3, column : column + 3, 0] += BARS[label]
    return images, labels


class Net(nn.Module):
    mean: Tensor
    variance: Tensor

    def __init__(self, channels: int = 16) -> None:
        super().__init__()
        self.filter = nn.Parameter(torch.randn(3, 3, 1, channels) / 3)
        self.scale = nn.Parameter(torch.ones(channels))
        self.offset = nn.Parameter(torch.zeros(channels))
        self.weights = nn.Parameter(torch.zeros(channels, len(BARS)))
        self.register_buffer("mean", torch.zeros(channels))
        self.register_buffer("variance", torch.ones(channels))

    def forward(self, images: Tensor) -> Tensor:
        x = ops.conv2d(images, self.filter, strides=[1, 1, 1, 1], padding="SAME")
        normal = ops.fused_batch_norm_v2(
            x,
            self.scale,
            self.offset,
            self.mean,
            self.variance,
            exponential_avg_factor=0.1,
            is_training=self.training,
        )
        self.mean = normal.batch_mean.detach()
        self.variance = normal.batch_variance.detach()
        features = ops.max(ops.relu(normal.y), [1, 2])
        return ops.log_softmax(ops.mat_mul(features, self.weights))


def main() -> None:
    queue = numpy_ops.random_shuffle_queue_v2(
        component_types=TYPES,
        shapes=[[SIZE, SIZE, 1], []],
        capacity=1024,
        min_after_dequeue=512,
    )

    def fill() -> None:
        try:
            for step in range(0, STEPS, 8):
                numpy_ops.queue_enqueue_many_v2(queue, pictures(8 * BATCH, step))
        finally:
            numpy_ops.queue_close_v2(queue)

    torch.manual_seed(0)
    net = Net()
    optimizer = torch.optim.Adam(net.parameters(), lr=0.03)
    with ThreadPoolExecutor(1) as thread:
        filling = thread.submit(fill)
        try:
            for step in range(STEPS):
                batch = numpy_ops.queue_dequeue_many_v2(
                    queue, BATCH, component_types=TYPES
                )
                images, labels = map(torch.from_numpy, batch)
                loss = nn.functional.nll_loss(net(images), labels)
                optimizer.zero_grad()
                loss.backward()
                optimizer.step()
                if step % 20 == 0 or step == STEPS - 1:
                    print(f"Step {step:3}: loss {loss.item():.3f}")
        finally:  # so that an error here can't leave the thread blocked
            numpy_ops.queue_close_v2(queue, cancel_pending_enqueues=True)
        filling.result()

    images, labels = map(torch.from_numpy, pictures(500, seed=STEPS))
    right = (net.eval()(images).argmax(1) == labels).float().mean()
    print(f"It is right on {right:.0%} of 500 new pictures.")


if __name__ == "__main__":
    main()
