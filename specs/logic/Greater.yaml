name: Greater
extends: _comparison
summary: Tests `x > y` element by element.
kernel: numpy:greater
examples:
  - inputs: {x: [1, 2, 3], y: 2}
    outputs: {z: [false, false, true]}
