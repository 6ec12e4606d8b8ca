name: QueueClose
extends: [QueueCloseV2, _queue_string_input]
summary: Closes a queue to further enqueues, given a string handle.
examples:
  - doc: A closed queue keeps its elements.
    before:
      - op: FIFOQueue
        attrs: {component_types: [int32], shapes: [[]]}
      - op: QueueEnqueue
        inputs: {handle: {from: handle}, components: [7]}
    inputs: {handle: {from: handle}}
    after:
      - op: QueueIsClosed
        inputs: {handle: {from: handle}}
        outputs: {is_closed: true}
      - op: QueueDequeue
        inputs: {handle: {from: handle}}
        attrs: {component_types: [int32]}
        outputs: {components: [7]}
