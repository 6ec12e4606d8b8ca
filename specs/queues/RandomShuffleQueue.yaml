name: RandomShuffleQueue
extends: [RandomShuffleQueueV2, _queue_string_output]
summary: Creates a queue whose elements leave in random order, with a string handle.
kernel: opwright_kernels.queues.shuffle:random_shuffle_queue
examples:
  - doc: The seeds fix the order.
    attrs: {component_types: [int32], shapes: [[]], seed: 1, seed2: 2}
    after:
      - op: QueueEnqueueMany
        inputs: {handle: {from: handle}, components: [[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]]}
      - op: QueueDequeueMany
        inputs: {handle: {from: handle}, n: 10}
        attrs: {component_types: [int32]}
        outputs: {components: [[9, 8, 6, 3, 5, 1, 4, 7, 2, 0]]}
