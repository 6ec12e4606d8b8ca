attrs:
  alpha:
    type: float
    default: 0.2
    doc: The slope below 0. It has the precision of float32 at most.
