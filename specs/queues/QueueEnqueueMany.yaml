name: QueueEnqueueMany
extends: [QueueEnqueueManyV2, _queue_string_input]
summary: Adds a batch of elements to a queue, given a string handle.
examples:
  - doc: A vector becomes three scalar elements.
    before:
      - op: FIFOQueue
        attrs: {component_types: [int32], shapes: [[]]}
    inputs: {handle: {from: handle}, components: [[7, 8, 9]]}
    after:
      - op: QueueSize
        inputs: {handle: {from: handle}}
        outputs: {size: 3}
      - op: QueueDequeue
        inputs: {handle: {from: handle}}
        attrs: {component_types: [int32]}
        outputs: {components: [7]}
