name: Convert
inputs:
  x: {dtype: From, shape: [...]}
outputs:
  y: {dtype: To, shape: [...]}
  limits: {dtype: To, shape: [7]}
attrs:
  From: {type: dtype, choices: [floats, string]}
  To: {type: dtype, choices: [floats], default: float32}
backends:
  cpp: {native: kernels/arithmetic.h}
