name: QueueDequeue
extends: [QueueDequeueV2, _queue_string_input]
summary: Removes one element from a queue, given a string handle.
examples:
  - doc: The oldest element leaves a FIFO queue.
    before:
      - op: FIFOQueue
        attrs: {component_types: [int32], shapes: [[]]}
      - op: QueueEnqueueMany
        inputs: {handle: {from: handle}, components: [[7, 8]]}
    inputs: {handle: {from: handle}}
    attrs: {component_types: [int32]}
    outputs: {components: [7]}
    after:
      - op: QueueSize
        inputs: {handle: {from: handle}}
        outputs: {size: 1}
