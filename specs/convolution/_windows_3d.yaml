attrs:
  strides:
    type: list(int)
    minimum: 5
    doc: >-
      How far the window moves along each of the five axes, in the order of `data_format`.
      The entries for the batch and the channels must be 1.
  padding:
    type: string
    choices: [SAME, VALID]
    doc: >-
      `VALID` keeps windows inside the volume. `SAME` lets them overhang enough for
      `ceil(size / stride)` of them along each axis, with any odd place at the end.
  data_format:
    type: string
    choices: [NDHWC, NCDHW]
    default: NDHWC
    doc: The order of the axes, which are batch, depth, height, width and channels.
# Each op says which `sizes` its windows slide over, and the windows' `extents`.
let:
  first: 1 if data_format == 'NDHWC' else 2
  channels: 4 if data_format == 'NDHWC' else 1
  steps: strides[first:first + 3]
  counts: >-
    [ceil_div(n, s) if padding == 'SAME' else max(n - e + s, 0) // s
    for n, e, s in zip(sizes, extents, steps)]
requires:
  - len(strides) == 5 and min(strides) >= 1
  - strides[0] == 1 and strides[channels] == 1
  - that: padding == 'SAME' or all(e < n + 2 * s for n, e, s in zip(sizes, extents, steps))
    else: the window must fit in the volume
