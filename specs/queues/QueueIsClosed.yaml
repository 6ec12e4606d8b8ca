name: QueueIsClosed
extends: [QueueIsClosedV2, _queue_string_input]
summary: Tells whether a queue is closed, given a string handle.
examples:
  - doc: A new queue is open.
    before:
      - op: FIFOQueue
        attrs: {component_types: [int32], shapes: [[]]}
    inputs: {handle: {from: handle}}
    outputs: {is_closed: false}
  - doc: After a close.
    before:
      - op: FIFOQueue
        attrs: {component_types: [int32], shapes: [[]]}
      - op: QueueClose
        inputs: {handle: {from: handle}}
    inputs: {handle: {from: handle}}
    outputs: {is_closed: true}
