stateful: true
random: true
attrs:
  seed:
    type: int
    default: 0
    doc: >-
      With `seed2`, fixes the sequence of results, which is TensorFlow's. Each call goes on
      where the last one ended. If both are 0, the caller's generator decides.
  seed2:
    type: int
    default: 0
    doc: The second half of the seed.
