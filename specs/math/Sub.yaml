name: Sub
extends: _elementwise_binary
summary: Subtracts one tensor from another element by element.
description: "`z = x - y`, with broadcasting. Integers wrap around on overflow."
kernel: numpy:subtract
gradient:
  x: grad(z)
  y: -grad(z)
examples:
  - inputs: {x: [[5, 7], [9, 11]], y: [1, 4]}
    outputs: {z: [[4, 3], [8, 7]]}
