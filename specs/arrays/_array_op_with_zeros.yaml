# Handles and the narrowest floats have no zero to fill with.
extends: _array_op
attrs:
  T:
    kernel_dtypes: [floats, ints, uints, complexes, quantized, bool, string]
