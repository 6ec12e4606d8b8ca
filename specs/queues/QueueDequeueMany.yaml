name: QueueDequeueMany
extends: [QueueDequeueManyV2, _queue_string_input]
summary: Removes exactly n elements from a queue, as a batch, given a string handle.
examples:
  - doc: Two of three elements leave.
    before:
      - op: FIFOQueue
        attrs: {component_types: [int32], shapes: [[]]}
      - op: QueueEnqueueMany
        inputs: {handle: {from: handle}, components: [[7, 8, 9]]}
    inputs: {handle: {from: handle}, n: 2}
    attrs: {component_types: [int32]}
    outputs: {components: [[7, 8]]}
    after:
      - op: QueueSize
        inputs: {handle: {from: handle}}
        outputs: {size: 1}
