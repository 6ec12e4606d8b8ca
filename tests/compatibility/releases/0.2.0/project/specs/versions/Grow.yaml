name: Grow
summary: Raises a base to each power.
inputs:
  x: {dtype: float32, values: {minimum: -9, maximum: 9}}
outputs:
  y: {dtype: float32, shape: x.shape}
kernel: numpy:exp
gradient: {x: grad(y) * y}
examples:
  - inputs: {x: [0.0]}
    outputs: {y: [1]}
