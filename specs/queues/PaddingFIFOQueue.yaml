name: PaddingFIFOQueue
extends: [PaddingFIFOQueueV2, _queue_string_output]
summary: Creates a first-in, first-out queue that pads its batches, with a string handle.
kernel: opwright_kernels.queues.fifo:padding_fifo_queue
examples:
  - doc: The shorter row is padded.
    attrs: {component_types: [int32], shapes: [[null]]}
    after:
      - op: QueueEnqueue
        inputs: {handle: {from: handle}, components: [[1]]}
      - op: QueueEnqueue
        inputs: {handle: {from: handle}, components: [[2, 3, 4]]}
      - op: QueueDequeueMany
        inputs: {handle: {from: handle}, n: 2}
        attrs: {component_types: [int32]}
        outputs: {components: [[[1, 0, 0], [2, 3, 4]]]}
