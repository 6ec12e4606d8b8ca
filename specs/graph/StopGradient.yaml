name: StopGradient
extends: Identity
summary: Passes a tensor on unchanged, and marks it as a constant for differentiation.
description: The mark matters only to tools that build gradients. When run, this is `Identity`.
gradient:
  input: 0
