name: MirrorPadGrad
extends: MirrorPad
summary: Computes the gradient of `MirrorPad`.
description: The border is cut off, and each of its values is added to the one that it mirrors.
inputs:
  input:
    doc: The gradient with respect to the padded tensor.
  paddings:
    doc: For each axis, how many values were added before it and after it.
outputs:
  output:
    shape: inner
    doc: The gradient with respect to the tensor that was padded.
attrs:
  T:
    kernel_dtypes: [floats, ints, uints, complexes]
let:
  inner: "[n - sum(pair) for n, pair in zip(input.shape, paddings.value)]"
requires:
  - that: all(max(pair) <= n - edge for n, pair in zip(inner, paddings.value))
    else: paddings must not be more than there was to mirror
kernel: opwright_kernels.arrays.padding:mirror_pad_grad
gradient:
  input: lib.mirror_pad(grad(output), paddings, mode=mode)
examples:
  - inputs: {input: [10.0, 20, 1, 2, 3, 400], paddings: [[2, 1]]}
    attrs: {mode: REFLECT}
    outputs: {output: [1, 422, 13]}
  - inputs: {input: [10.0, 20, 1, 2, 3, 400], paddings: [[2, 1]]}
    attrs: {mode: SYMMETRIC}
    outputs: {output: [21, 12, 403]}
