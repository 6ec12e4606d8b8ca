name: QueueCloseV2
extends: _queue_operation
summary: Closes a queue to further enqueues.
description: |
  Later enqueues raise `CancelledError`. Dequeues go on until too few elements are left,
  and then raise `OutOfRangeError` instead of waiting.

  By default the call waits for the enqueues that came before it, and raises
  `CancelledError` if the queue is already closed.
attrs:
  cancel_pending_enqueues:
    type: bool
    default: false
    doc: >-
      Whether to close at once. Waiting enqueues then raise `CancelledError`, and the close
      itself never fails.
kernel: opwright_kernels.queues.operations:close
examples:
  - doc: A closed queue keeps its elements.
    before:
      - op: FIFOQueueV2
        attrs: {component_types: [int32], shapes: [[]]}
      - op: QueueEnqueueV2
        inputs: {handle: {from: handle}, components: [7]}
    inputs: {handle: {from: handle}}
    after:
      - op: QueueIsClosedV2
        inputs: {handle: {from: handle}}
        outputs: {is_closed: true}
      - op: QueueDequeueV2
        inputs: {handle: {from: handle}}
        attrs: {component_types: [int32]}
        outputs: {components: [7]}
