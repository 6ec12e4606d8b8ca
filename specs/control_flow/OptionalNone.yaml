name: OptionalNone
summary: Gives an optional that holds nothing.
description: It stands in one branch of an `If` for what only the other computes.
outputs:
  optional:
    dtype: variant
    shape: []
    doc: The empty optional.
kernel: opwright_kernels.control_flow.optionals:none
examples:
  - after:
      - op: OptionalHasValue
        inputs: {optional: {from: optional}}
        outputs: {has_value: false}
