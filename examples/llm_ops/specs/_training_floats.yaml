# For ops that keep a result in float32, which would spoil a float64 call's precision.
attrs:
  T: {type: dtype, choices: [float16, bfloat16, float32]}
