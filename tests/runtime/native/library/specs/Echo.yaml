name: Echo
inputs:
  errno: {dtype: bool, shape: [EOF, R...], optional: true}
outputs:
  union: {dtype: uint8, shape: [2, K]}
attrs:
  new: {type: int}
  "NULL": {type: float, default: -.inf}
  flag: {type: bool, default: true}
  text: {type: string, default: ""}
  number: {type: number, default: 3}
  shape: {type: shape, default: [1, null]}
  absent: {type: int, optional: true}
  ints: {type: list(int), optional: true}
  flags: {type: list(bool), default: [true]}
  texts: {type: list(string), default: [a, b]}
  dtypes: {type: list(dtype), default: []}
  shapes: {type: list(shape), default: [null, []]}
  axis: {type: int, default: 0, axis_of: errno}
dynamic:
  K: {maximum: 300}
backends:
  cpp: {native: kernels/plumbing.h}
