name: QueueSizeV2
extends: _queue_operation
summary: Counts the elements in a queue.
description: |
  The count leaves out what a waiting batch has already taken, and what a waiting enqueue
  has yet to add. It never waits.
outputs:
  size:
    dtype: int32
    shape: []
    doc: The number of elements.
kernel: opwright_kernels.queues.operations:size
examples:
  - doc: Three elements went in.
    before:
      - op: FIFOQueueV2
        attrs: {component_types: [int32], shapes: [[]]}
      - op: QueueEnqueueManyV2
        inputs: {handle: {from: handle}, components: [[7, 8, 9]]}
    inputs: {handle: {from: handle}}
    outputs: {size: 3}
