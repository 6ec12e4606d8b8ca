name: Flip
until: 3
summary: Negates.
deprecated: {note: Multiply by -1.}
inputs:
  x: {dtype: float32}
outputs:
  y: {dtype: float32, shape: x.shape}
kernel: numpy:negative
examples:
  - inputs: {x: [1.0]}
    outputs: {y: [-1]}
