name: OptionalHasValue
summary: Tells whether an optional holds tensors.
inputs:
  optional:
    dtype: variant
    shape: []
    doc: The optional.
outputs:
  has_value:
    dtype: bool
    shape: []
    doc: False if it came from `OptionalNone`.
kernel: opwright_kernels.control_flow.optionals:has_value
examples:
  - before:
      - {op: OptionalFromValue, inputs: {components: [7]}}
    inputs: {optional: {from: optional}}
    outputs: {has_value: true}
