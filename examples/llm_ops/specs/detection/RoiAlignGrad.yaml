name: RoiAlignGrad
extends: RoiAlign
private: true
summary: Computes the gradient of `RoiAlign` with respect to its images.
description: Each bin hands its gradient back to the pixels that it took from. Of `images`, only the shape is used.
inputs:
  dregions:
    dtype: T
    shape:
      by: layout
      cases:
        NCHW: [R, C, output_size...]
        NHWC: [R, output_size..., C]
    doc: The gradient of the resampled regions.
outputs:
  regions: null
  dimages: {dtype: T, shape: images.shape, doc: The gradient of the images.}
positional: [dregions, images, boxes, image_index, output_size]
kernel: llm_ops_kernels.detection:roi_align_grad
gradient:
  images: 0
  dregions: lib.roi_align(grad(dimages), boxes, image_index, output_size, samples=samples, layout=layout)
examples:
  - doc: Each half of the image is the mean of four pixels.
    inputs:
      dregions: [[[[4.0, 8]]]]
      images: [[[[0, 0, 0, 0], [0, 0, 0, 0]]]]
      boxes: [[0, 0, 4, 2]]
      image_index: [0]
    attrs: {output_size: [1, 2]}
    outputs: {dimages: [[[[1, 1, 2, 2], [1, 1, 2, 2]]]]}
