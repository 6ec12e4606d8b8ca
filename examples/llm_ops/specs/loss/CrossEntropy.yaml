name: CrossEntropy
extends: _training_floats
summary: Computes the loss of each token, and overwrites its logits with their gradient.
description: |
  The loss is `-log(softmax(logits)[target])`. The logits are often a model's largest tensor, so their memory is used
  again for the gradient: don't read them after the call. For the mean loss, divide the sum by the number of tokens that
  aren't ignored.
inputs:
  logits: {dtype: T, shape: [B..., V], mutable: true, doc: The score of each class.}
  target:
    dtype: int64
    shape: [B...]
    values: {minimum: 0, maximum: V - 1, also: ignore_index}
    doc: The right class.
outputs:
  loss: {dtype: float32, shape: [B...], doc: The loss of each token.}
attrs:
  ignore_index: {type: int, default: -100, doc: A token with this target has a loss and a gradient of 0.}
  label_smoothing:
    type: float
    default: 0
    minimum: 0
    maximum: 1
    doc: The share of the target that is spread evenly over all classes.
requires:
  - {that: V > 0, else: there must be a class}
independent: [B]
kernel: llm_ops_kernels.loss:cross_entropy
arrays: torch
backends:
  triton: {kernel: "llm_ops_kernels.with_triton.loss:cross_entropy", arrays: torch, device: cuda}
gradient:
  logits: lib.cross_entropy_grad(grad(loss), logits)
benchmarks:
  - {B: [128], V: 32000, label_smoothing: 0.1}
examples:
  - doc: The first token has an even chance, so its loss is `log(2)`. The second is ignored.
    inputs: {logits: [[3.0, 3.0], [1.0, 2.0]], target: [1, -100]}
    outputs: {loss: [0.6931472, 0], logits: [[0.5, -0.5], [0, 0]]}
  - doc: There is no class 2.
    inputs: {logits: [[3.0, 3.0]], target: [2]}
    raises: InvalidArgumentError
