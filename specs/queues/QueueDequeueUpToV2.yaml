name: QueueDequeueUpToV2
extends: _queue_dequeue_batch
summary: Removes n elements from a queue, or all that a closed one has left.
description: |
  The queue must have been created with `shapes`. While it is open, the call waits for all
  `n`. Once it is closed, the last batch may be shorter, and the call after that raises
  `OutOfRangeError`.
kernel: opwright_kernels.queues.operations:dequeue_up_to
examples:
  - doc: A closed queue gives a short batch.
    before:
      - op: FIFOQueueV2
        attrs: {component_types: [int32], shapes: [[]]}
      - op: QueueEnqueueManyV2
        inputs: {handle: {from: handle}, components: [[7, 8, 9]]}
      - op: QueueCloseV2
        inputs: {handle: {from: handle}}
    inputs: {handle: {from: handle}, n: 5}
    attrs: {component_types: [int32]}
    outputs: {components: [[7, 8, 9]]}
    after:
      - op: QueueSizeV2
        inputs: {handle: {from: handle}}
        outputs: {size: 0}
