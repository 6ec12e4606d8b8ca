name: Less
extends: _comparison
summary: Tests `x < y` element by element.
kernel: numpy:less
examples:
  - inputs: {x: [1, 2, 3], y: 2}
    outputs: {z: [true, false, false]}
