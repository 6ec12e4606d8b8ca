let:
  depth: ksize[channels]
  steps: strides[first:first + 2] if depth == 1 else (1, 1)
requires:
  - that: depth == 1 or extents == (1, 1) and strides[channels] == depth
    else: a window over channels must cover one pixel, and move by its own depth
    raises: UnimplementedError
  - that: C % depth == 0
    else: the window's depth must divide the channel axis
    raises: UnimplementedError
