attrs:
  min_after_dequeue:
    type: int
    default: 0
    doc: >-
      How many elements a dequeue must leave behind while the queue is open. More mix
      better. It must be 0 or more, and less than `capacity`.
  seed:
    type: int
    default: 0
    doc: With `seed2`, fixes the order. If both are 0, each queue has another order.
  seed2:
    type: int
    default: 0
    doc: The second half of the seed.
