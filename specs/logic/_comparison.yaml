extends: _elementwise_binary
description: The operands broadcast. Any comparison with NaN is false.
outputs:
  z:
    dtype: bool
    doc: Whether the comparison holds, for each pair of elements.
attrs:
  T:
    choices: [floats, ints, uints]
