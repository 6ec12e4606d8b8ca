extends: [_float_operands, _windows_3d]
attrs:
  dilations:
    type: list(int)
    default: [1, 1, 1, 1, 1]
    doc: The distance between the filter's taps along each axis, in the same form as `strides`.
let:
  extents: "[(k - 1) * d + 1 for k, d in zip(filter.shape[:3], dilations[first:first + 3])]"
requires:
  - len(dilations) == 5 and min(dilations) >= 1
  - dilations[0] == 1 and dilations[channels] == 1
  - that: min(filter.shape) > 0
    else: the filter must not be empty
