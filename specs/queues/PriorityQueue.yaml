name: PriorityQueue
extends: [PriorityQueueV2, _queue_string_output]
summary: Creates a queue whose element with the smallest priority leaves first, with a string handle.
kernel: opwright_kernels.queues.priority:priority_queue
examples:
  - doc: The priority comes first, both ways.
    attrs: {component_types: [string], shapes: [[]]}
    after:
      - op: QueueEnqueueMany
        inputs: {handle: {from: handle}, components: [{dtype: int64, value: [5, -1, 3]}, [c, a, b]]}
      - op: QueueDequeueMany
        inputs: {handle: {from: handle}, n: 3}
        attrs: {component_types: [int64, string]}
        outputs: {components: [[-1, 3, 5], [a, b, c]]}
