# The image has `C` channels. The filter takes `G` for each group, and gives `K` in all.
extends: _convolution_2d
requires:
  - that: strides[0] == 1 and strides[channels] == 1
    else: the strides must be 1 for the batch and the channels
    raises: UnimplementedError
  - that: G > 0
    else: the filter must have an input channel
  - that: C % G == 0
    else: the image's channels must be a multiple of the filter's input channels
  - that: C == 0 or K % (C // G) == 0
    else: the filter's output channels must be a multiple of the groups
