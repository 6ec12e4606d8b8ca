name: SoftsignGrad
extends: _activation_gradient
summary: Computes the gradient of `Softsign`.
description: "`backprops = gradients / (1 + abs(features))**2`."
kernel: opwright_kernels.activations.gradients:softsign_grad
gradient:
  gradients: lib.softsign_grad(grad(backprops), features)
  features: -2 * grad(backprops) * backprops * lib.sign(features) / (1 + lib.abs(features))
examples:
  - inputs: {gradients: [3.0, 2, 8], features: [0.0, 1, -3]}
    outputs: {backprops: [3, 0.5, 0.5]}
