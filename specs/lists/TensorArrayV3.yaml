name: TensorArrayV3
summary: Makes an array of tensors, each of which can be written once.
description: >-
  Each call makes a new array, which other ops change in place. To order those ops, each takes
  the `flow` of the one before. TensorFlow 2 uses lists instead: see `TensorListReserve`.
inputs:
  size:
    dtype: int32
    shape: []
    values: {minimum: 0}
    doc: The number of items.
outputs:
  handle:
    dtype: resource
    shape: []
    doc: The array.
  flow:
    dtype: float32
    shape: []
    doc: The flow for the first op on it.
attrs:
  dtype:
    type: dtype
    doc: The items' dtype.
  element_shape:
    type: shape
    default: null
    doc: The shape that each item must have, as far as it is known.
  dynamic_size:
    type: bool
    default: false
    doc: Whether a write past the end lengthens the array, instead of being refused.
  clear_after_read:
    type: bool
    default: true
    doc: Whether an item is freed when it is read, so that a second read fails.
  identical_element_shapes:
    type: bool
    default: false
    doc: Whether the first write fixes the shape of all items.
  tensor_array_name:
    type: string
    default: ""
    doc: Has no effect here.
stateful: true
kernel: opwright_kernels.lists.tensor_arrays:create
examples:
  - doc: An unwritten item of a known shape reads as zeros.
    inputs: {size: 1}
    attrs: {dtype: int32, element_shape: [2]}
    after:
      - op: TensorArrayReadV3
        inputs: {handle: {from: handle}, index: 0, flow_in: 0}
        attrs: {dtype: int32}
        outputs: {value: [0, 0]}
