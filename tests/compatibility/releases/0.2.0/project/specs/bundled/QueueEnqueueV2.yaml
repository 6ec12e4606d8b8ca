name: QueueEnqueueV2
extends: _queue_enqueue
summary: Adds one element to a queue.
description: |
  The tensors are copied. The call waits while the queue is full, behind any enqueue that
  came earlier. It raises `CancelledError` if the queue is closed.
kernel: opwright_kernels.queues.operations:enqueue
examples:
  - doc: An element goes in and comes out.
    before:
      - op: FIFOQueueV2
        attrs: {component_types: [int32], shapes: [[]]}
    inputs: {handle: {from: handle}, components: [7]}
    after:
      - op: QueueSizeV2
        inputs: {handle: {from: handle}}
        outputs: {size: 1}
      - op: QueueDequeueV2
        inputs: {handle: {from: handle}}
        attrs: {component_types: [int32]}
        outputs: {components: [7]}
