inputs:
  input:
    dtype: T
outputs:
  output:
    dtype: T
attrs:
  T:
    type: dtype
