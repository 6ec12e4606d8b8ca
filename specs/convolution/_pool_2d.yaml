extends: _windows_2d
let:
  extents: ksize[first:first + 2]
requires:
  - len(ksize) == 4 and min(ksize) >= 1 and max(ksize) <= 2147483647
  - that: ksize[0] == 1 and strides[0] == 1
    else: the window's size and stride must be 1 for the batch
    raises: UnimplementedError
