name: QueueEnqueueManyV2
extends: _queue_enqueue
summary: Adds a batch of elements to a queue.
description: |
  Axis 0 of every component counts the elements, and must have the same length in all.
  They are copied in one by one as there is room, so a batch may be larger than the
  capacity, and no other enqueue comes between them.

  It raises `CancelledError` if the queue is closed, unless the batch is empty.
inputs:
  components:
    shape: [B, _...]
kernel: opwright_kernels.queues.operations:enqueue_many
examples:
  - doc: A vector becomes three scalar elements.
    before:
      - op: FIFOQueueV2
        attrs: {component_types: [int32], shapes: [[]]}
    inputs: {handle: {from: handle}, components: [[7, 8, 9]]}
    after:
      - op: QueueSizeV2
        inputs: {handle: {from: handle}}
        outputs: {size: 3}
      - op: QueueDequeueV2
        inputs: {handle: {from: handle}}
        attrs: {component_types: [int32]}
        outputs: {components: [7]}
