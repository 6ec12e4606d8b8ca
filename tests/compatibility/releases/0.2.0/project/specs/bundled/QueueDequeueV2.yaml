name: QueueDequeueV2
extends: _queue_dequeue
summary: Removes one element from a queue.
description: |
  The call waits until an element may leave, behind any dequeue that came earlier. It
  raises `OutOfRangeError` once the queue is closed and empty.
kernel: opwright_kernels.queues.operations:dequeue
examples:
  - doc: The oldest element leaves a FIFO queue.
    before:
      - op: FIFOQueueV2
        attrs: {component_types: [int32], shapes: [[]]}
      - op: QueueEnqueueManyV2
        inputs: {handle: {from: handle}, components: [[7, 8]]}
    inputs: {handle: {from: handle}}
    attrs: {component_types: [int32]}
    outputs: {components: [7]}
    after:
      - op: QueueSizeV2
        inputs: {handle: {from: handle}}
        outputs: {size: 1}
