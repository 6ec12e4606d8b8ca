name: QueueEnqueue
extends: [QueueEnqueueV2, _queue_string_input]
summary: Adds one element to a queue, given a string handle.
examples:
  - doc: An element goes in and comes out.
    before:
      - op: FIFOQueue
        attrs: {component_types: [int32], shapes: [[]]}
    inputs: {handle: {from: handle}, components: [7]}
    after:
      - op: QueueSize
        inputs: {handle: {from: handle}}
        outputs: {size: 1}
      - op: QueueDequeue
        inputs: {handle: {from: handle}}
        attrs: {component_types: [int32]}
        outputs: {components: [7]}
