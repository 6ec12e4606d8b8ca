name: QueueDequeueUpTo
extends: [QueueDequeueUpToV2, _queue_string_input]
summary: Removes n elements from a queue, or all that a closed one has left, given a string handle.
examples:
  - doc: A closed queue gives a short batch.
    before:
      - op: FIFOQueue
        attrs: {component_types: [int32], shapes: [[]]}
      - op: QueueEnqueueMany
        inputs: {handle: {from: handle}, components: [[7, 8, 9]]}
      - op: QueueClose
        inputs: {handle: {from: handle}}
    inputs: {handle: {from: handle}, n: 5}
    attrs: {component_types: [int32]}
    outputs: {components: [[7, 8, 9]]}
    after:
      - op: QueueSize
        inputs: {handle: {from: handle}}
        outputs: {size: 0}
