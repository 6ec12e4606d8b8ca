name: RandomShuffleQueueV2
extends: [_queue_creation, _queue_seeds, _queue_sharing]
summary: Creates a queue whose elements leave in random order.
description: |
  Each element that leaves is drawn from all that the queue holds. While the queue is
  open, a dequeue waits rather than leave fewer than `min_after_dequeue` elements behind,
  so that there is always a pool to draw from. Closing the queue releases that reserve.

  With a seed, the same calls give the same order as in TensorFlow. The elements form a
  list; the next word `w` of a Philox stream picks index `w mod size`, and the last
  element moves into the gap.
attrs:
  shapes:
    default: []
kernel: opwright_kernels.queues.shuffle:random_shuffle_queue_v2
shape_function: opwright_kernels.queues.shapes:random_shuffle_queue
examples:
  - doc: The seeds fix the order.
    attrs: {component_types: [int32], shapes: [[]], seed: 1, seed2: 2}
    after:
      - op: QueueEnqueueManyV2
        inputs: {handle: {from: handle}, components: [[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]]}
      - op: QueueDequeueManyV2
        inputs: {handle: {from: handle}, n: 10}
        attrs: {component_types: [int32]}
        outputs: {components: [[9, 8, 6, 3, 5, 1, 4, 7, 2, 0]]}
