# TensorFlow divides toward zero, so a window that is slightly too large gives an empty result.
requires:
  - that: padding == 'SAME' or extents[0] < padded[0] + 2 * steps[0]
    else: the window's height must fit in the image's
  - that: padding == 'SAME' or extents[1] < padded[1] + 2 * steps[1]
    else: the window's width must fit in the image's
