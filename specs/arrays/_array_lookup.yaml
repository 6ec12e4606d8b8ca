inputs:
  params:
    dtype: Tparams
    doc: The tensor to look values up in, of rank 1 or more.
  indices:
    dtype: Tindices
    doc: The positions to take, in any shape. Each is 0 or more, and less than the size.
outputs:
  output:
    dtype: Tparams
