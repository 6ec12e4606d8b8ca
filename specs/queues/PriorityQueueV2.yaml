name: PriorityQueueV2
extends: [_queue_creation, _queue_sharing]
summary: Creates a queue whose element with the smallest priority leaves first.
description: |
  Each element starts with its priority, an `int64` scalar. `component_types` and `shapes`
  here leave that component out, but enqueues and dequeues include it. Equal priorities
  leave in the order that a binary heap gives, which is not their order of arrival.

  A batch takes nothing until all its elements are present, so one larger than `capacity`
  waits until the queue is closed.
attrs:
  component_types:
    default: []
    minimum: 0
    doc: The dtype of each component after the priority.
  shapes:
    doc: >-
      The shape of each component after the priority, fully known. If the list is empty,
      those may have any shapes, but elements can only be dequeued one at a time.
kernel: opwright_kernels.queues.priority:priority_queue_v2
shape_function: opwright_kernels.queues.shapes:fifo_queue
examples:
  - doc: The priority comes first, both ways.
    attrs: {component_types: [string], shapes: [[]]}
    after:
      - op: QueueEnqueueManyV2
        inputs: {handle: {from: handle}, components: [{dtype: int64, value: [5, -1, 3]}, [c, a, b]]}
      - op: QueueDequeueManyV2
        inputs: {handle: {from: handle}, n: 3}
        attrs: {component_types: [int64, string]}
        outputs: {components: [[-1, 3, 5], [a, b, c]]}
