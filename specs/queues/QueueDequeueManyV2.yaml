name: QueueDequeueManyV2
extends: _queue_dequeue_batch
summary: Removes exactly n elements from a queue, as a batch.
description: |
  The queue must have been created with `shapes`. The call waits for all `n`, and no other
  dequeue comes between them.

  If the queue is closed with too few elements, it raises `OutOfRangeError` and they stay
  in the queue.
kernel: opwright_kernels.queues.operations:dequeue_many
examples:
  - doc: Two of three elements leave.
    before:
      - op: FIFOQueueV2
        attrs: {component_types: [int32], shapes: [[]]}
      - op: QueueEnqueueManyV2
        inputs: {handle: {from: handle}, components: [[7, 8, 9]]}
    inputs: {handle: {from: handle}, n: 2}
    attrs: {component_types: [int32]}
    outputs: {components: [[7, 8]]}
    after:
      - op: QueueSizeV2
        inputs: {handle: {from: handle}}
        outputs: {size: 1}
