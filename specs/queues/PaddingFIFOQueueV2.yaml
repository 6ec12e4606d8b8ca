name: PaddingFIFOQueueV2
extends: [_queue_creation, _queue_sharing]
summary: Creates a first-in, first-out queue that pads its batches.
description: |
  Elements may differ along the sizes that `shapes` leaves unknown. A batch takes the
  largest size among its elements along each such axis, and the others are filled up at
  the end with zeros, false or empty strings. An element dequeued alone keeps its shape.
attrs:
  shapes:
    default: []
    doc: >-
      The shape of each component. Each rank must be known, and so the list can't be empty,
      but a size may be unknown.
kernel: opwright_kernels.queues.fifo:padding_fifo_queue_v2
shape_function: opwright_kernels.queues.shapes:padding_fifo_queue
examples:
  - doc: The shorter row is padded.
    attrs: {component_types: [int32], shapes: [[null]]}
    after:
      - op: QueueEnqueueV2
        inputs: {handle: {from: handle}, components: [[1]]}
      - op: QueueEnqueueV2
        inputs: {handle: {from: handle}, components: [[2, 3, 4]]}
      - op: QueueDequeueManyV2
        inputs: {handle: {from: handle}, n: 2}
        attrs: {component_types: [int32]}
        outputs: {components: [[[1, 0, 0], [2, 3, 4]]]}
