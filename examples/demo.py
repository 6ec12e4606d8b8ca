"""Batch norm and a shuffle queue, called directly."""

import numpy as np

import opwright_tf as ops

x = np.arange(8, dtype="float32").reshape(2, 1, 2, 2)
attrs = ops.FusedBatchNormV2.Attrs().Epsilon(1e-3)
out = ops.fused_batch_norm_v2(x, [1, 1], [0, 0], [], [], attrs=attrs)
print("batch mean:", out.batch_mean)
print("normalised:", out.y.ravel().round(2))

queue = ops.random_shuffle_queue_v2(
    component_types=["int32"], shapes=[[]], seed=1, seed2=2
)
ops.queue_enqueue_many_v2(queue, [np.arange(10, dtype="int32")])
(shuffled,) = ops.queue_dequeue_many_v2(queue, 10, component_types=["int32"])
print("shuffled:", shuffled)
