name: Elu
extends: _activation
summary: Applies the exponential linear unit to each element.
description: "`activations` is `features` where that is positive, and else `exp(features) - 1`."
kernel: opwright_kernels.activations.elementwise:elu
gradient:
  features: lib.elu_grad(grad(activations), activations)
examples:
  - inputs: {features: [-1.0, 0.0, 2.0]}
    outputs: {activations: [-0.6321205588285577, 0.0, 2.0]}
