attrs:
  Index:
    type: dtype
    choices: [int16, int32, int64]
  begin_mask:
    type: int
    default: 0
    doc: The ranges that ignore `begin`, as in `x[:2]`.
  end_mask:
    type: int
    default: 0
    doc: The ranges that ignore `end`, as in `x[2:]`.
  ellipsis_mask:
    type: int
    default: 0
    doc: The one entry, if any, that stands for all the axes that the others leave.
  new_axis_mask:
    type: int
    default: 0
    doc: The entries that insert an axis of size 1.
  shrink_axis_mask:
    type: int
    default: 0
    doc: The entries that pick one index and remove the axis.
