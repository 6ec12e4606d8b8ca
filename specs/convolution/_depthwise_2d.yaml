extends: _convolution_2d
attrs:
  T:
    choices: [floats]
  use_cudnn_on_gpu: null
requires:
  - that: strides[0] == 1 and strides[channels] == 1
    else: the strides must be 1 for the batch and the channels
