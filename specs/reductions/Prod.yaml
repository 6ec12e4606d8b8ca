name: Prod
extends: _reduction
summary: Multiplies the values along some axes.
description: Integers wrap around on overflow. The product of no values is 1.
kernel: opwright_kernels.reductions.reducing:prod
examples:
  - inputs: {input: [[1, 2, 3], [4, 5, 6]], axis: 1}
    outputs: {output: [6, 120]}
