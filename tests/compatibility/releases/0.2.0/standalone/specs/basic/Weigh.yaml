name: Weigh
summary: Multiplies by a weight that broadcasts, and has gradients and back ends.
inputs:
  x: {dtype: T, shape: [...]}
  weight: {dtype: T, shape: [...]}
outputs:
  y: {dtype: T, shape: [...]}
attrs:
  T: {type: dtype, choices: [float32, float64]}
kernel: numpy:multiply
backends:
  vectors: {kernel: "lone_ops_kernels.rules:weigh", when: x.rank == 1}
  tensors: {kernel: "lone_ops_kernels.rules:weigh", arrays: torch, when: x.rank == 2}
gradient:
  x: lib.weigh(grad(y), weight)
  weight: grad(y) * x
examples:
  - inputs: {x: [[1.0, 2]], weight: [3, 4]}
    outputs: {y: [[3, 8]]}
