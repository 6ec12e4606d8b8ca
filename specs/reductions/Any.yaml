name: Any
extends: All
summary: Tests whether any value along some axes is true.
description: With no values to test, the result is false.
kernel: opwright_kernels.reductions.reducing:any_
examples:
  - inputs: {input: [[true, true], [true, false], [false, false]], axis: 1}
    outputs: {output: [true, true, false]}
