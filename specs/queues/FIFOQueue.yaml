name: FIFOQueue
extends: [FIFOQueueV2, _queue_string_output]
summary: Creates a queue whose elements leave in the order in which they came, with a string handle.
kernel: opwright_kernels.queues.fifo:fifo_queue
examples:
  - doc: Without shapes, elements may differ in shape.
    attrs: {component_types: [int32, string]}
    after:
      - op: QueueEnqueue
        inputs: {handle: {from: handle}, components: [[1, 2], first]}
      - op: QueueEnqueue
        inputs: {handle: {from: handle}, components: [3, second]}
      - op: QueueDequeue
        inputs: {handle: {from: handle}}
        attrs: {component_types: [int32, string]}
        outputs: {components: [[1, 2], first]}
      - op: QueueDequeue
        inputs: {handle: {from: handle}}
        attrs: {component_types: [int32, string]}
        outputs: {components: [3, second]}
