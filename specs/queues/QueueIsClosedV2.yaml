name: QueueIsClosedV2
extends: _queue_operation
summary: Tells whether a queue is closed.
description: |
  A close that still waits for earlier enqueues doesn't count yet. A closed queue may
  still hold elements.
outputs:
  is_closed:
    dtype: bool
    shape: []
    doc: True once the queue is closed.
kernel: opwright_kernels.queues.operations:is_closed
examples:
  - doc: A new queue is open.
    before:
      - op: FIFOQueueV2
        attrs: {component_types: [int32], shapes: [[]]}
    inputs: {handle: {from: handle}}
    outputs: {is_closed: false}
  - doc: After a close.
    before:
      - op: FIFOQueueV2
        attrs: {component_types: [int32], shapes: [[]]}
      - op: QueueCloseV2
        inputs: {handle: {from: handle}}
    inputs: {handle: {from: handle}}
    outputs: {is_closed: true}
