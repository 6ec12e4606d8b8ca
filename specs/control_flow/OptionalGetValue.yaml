name: OptionalGetValue
summary: Unwraps the tensors that an optional holds.
inputs:
  optional:
    dtype: variant
    shape: []
    doc: The optional, which must not be empty.
outputs:
  components:
    dtype: output_types
    shapes: output_shapes
    doc: The tensors.
attrs:
  output_types:
    type: list(dtype)
    minimum: 1
    doc: The dtype of each tensor.
  output_shapes:
    type: list(shape)
    minimum: 1
    doc: The shape of each, as far as it is known.
requires:
  - len(output_shapes) == len(output_types)
kernel: opwright_kernels.control_flow.optionals:get_value
examples:
  - before:
      - {op: OptionalFromValue, inputs: {components: [[1, 2]]}}
    inputs: {optional: {from: optional}}
    attrs: {output_types: [int32], output_shapes: [[null]]}
    outputs: {components: [[1, 2]]}
  - before:
      - {op: OptionalNone}
    inputs: {optional: {from: optional}}
    attrs: {output_types: [int32], output_shapes: [[]]}
    raises: InvalidArgumentError
  - doc: The shape must be that of the tensor that went in.
    before:
      - {op: OptionalFromValue, inputs: {components: [[1, 2]]}}
    inputs: {optional: {from: optional}}
    attrs: {output_types: [int32], output_shapes: [[3]]}
    raises: InvalidArgumentError
