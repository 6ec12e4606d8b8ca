name: OptionalFromValue
summary: Wraps some tensors in one.
description: A branch of an `If` hands on in this way the values that its gradient would need.
inputs:
  components:
    dtype: Toutput_types
    doc: The tensors.
outputs:
  optional:
    dtype: variant
    shape: []
    doc: An optional that holds them.
attrs:
  Toutput_types:
    type: list(dtype)
    minimum: 1
kernel: opwright_kernels.control_flow.optionals:from_value
examples:
  - inputs: {components: [[1, 2], 0.5]}
    after:
      - op: OptionalGetValue
        inputs: {optional: {from: optional}}
        attrs: {output_types: [int32, float32], output_shapes: [[2], []]}
        outputs: {components: [[1, 2], 0.5]}
