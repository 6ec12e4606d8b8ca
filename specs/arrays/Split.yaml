name: Split
extends: _array_split
summary: Cuts a tensor into equal pieces along an axis.
inputs:
  split_dim:
    dtype: int32
    shape: []
    python_name: axis
    doc: The axis to cut. A negative one counts from the back.
  value:
    dtype: T
    doc: The tensor to cut. Its size along the axis is a multiple of `num_split`.
kernel: opwright_kernels.arrays.joining:split
shape_function: opwright_kernels.arrays.joining_shapes:split
examples:
  - inputs: {axis: 1, value: [[1, 2, 3, 4], [5, 6, 7, 8]]}
    attrs: {num_split: 2}
    outputs:
      output:
        - [[1, 2], [5, 6]]
        - [[3, 4], [7, 8]]
