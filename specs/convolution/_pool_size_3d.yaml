attrs:
  ksize:
    type: list(int)
    minimum: 5
    doc: The window's size along each axis, in the same form as `strides`.
