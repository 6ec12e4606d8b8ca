name: QueueSize
extends: [QueueSizeV2, _queue_string_input]
summary: Counts the elements in a queue, given a string handle.
examples:
  - doc: Three elements went in.
    before:
      - op: FIFOQueue
        attrs: {component_types: [int32], shapes: [[]]}
      - op: QueueEnqueueMany
        inputs: {handle: {from: handle}, components: [[7, 8, 9]]}
    inputs: {handle: {from: handle}}
    outputs: {size: 3}
