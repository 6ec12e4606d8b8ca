name: FIFOQueueV2
extends: [_queue_creation, _queue_sharing]
summary: Creates a queue whose elements leave in the order in which they came.
description: |
  An element is a list of tensors, its components, which travel together. Any number of
  threads may enqueue and dequeue at once: an enqueue waits while the queue is full, and a
  dequeue while it is empty.
attrs:
  shapes:
    default: []
kernel: opwright_kernels.queues.fifo:fifo_queue_v2
shape_function: opwright_kernels.queues.shapes:fifo_queue
examples:
  - doc: Without shapes, elements may differ in shape.
    attrs: {component_types: [int32, string]}
    after:
      - op: QueueEnqueueV2
        inputs: {handle: {from: handle}, components: [[1, 2], first]}
      - op: QueueEnqueueV2
        inputs: {handle: {from: handle}, components: [3, second]}
      - op: QueueDequeueV2
        inputs: {handle: {from: handle}}
        attrs: {component_types: [int32, string]}
        outputs: {components: [[1, 2], first]}
      - op: QueueDequeueV2
        inputs: {handle: {from: handle}}
        attrs: {component_types: [int32, string]}
        outputs: {components: [3, second]}
