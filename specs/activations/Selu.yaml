name: Selu
extends: _activation
summary: Applies the scaled exponential linear unit to each element.
description: >-
  `activations` is `λ * features` where that is positive, and else
  `λ * α * (exp(features) - 1)`. The constants λ ≈ 1.0507 and α ≈ 1.6733 give standard normal
  inputs a result with mean 0 and variance 1.
kernel: opwright_kernels.activations.elementwise:selu
gradient:
  features: lib.selu_grad(grad(activations), activations)
examples:
  - inputs: {features: [-1.0, 0.0, 2.0]}
    outputs: {activations: [-1.1113307378125628, 0.0, 2.101401974710961]}
