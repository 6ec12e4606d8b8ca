name: RoiAlign
extends: _floats
summary: Resamples regions of images to one size.
description: |
  Cuts each box into a grid of bins, and takes the mean of `samples` by `samples` bilinear samples in each. Pixel `i`
  has its centre at `i + 0.5`, and a sample outside the image takes the nearest edge's value.
inputs:
  images:
    dtype: T
    shape:
      by: layout
      cases:
        NCHW: [N, C, H, W]
        NHWC: [N, H, W, C]
    doc: The feature maps.
  boxes: {dtype: T, shape: [R, 4], doc: "Each region as `x1, y1, x2, y2`, in pixels."}
  image_index:
    dtype: int64
    shape: [R]
    values: {minimum: 0, maximum: N - 1}
    doc: The image that each region lies in.
outputs:
  regions:
    dtype: T
    shape:
      by: layout
      cases:
        NCHW: [R, C, output_size...]
        NHWC: [R, output_size..., C]
    doc: The resampled regions.
attrs:
  output_size: {type: list(int), length: 2, doc: The height and width of each result.}
  samples: {type: int, default: 2, minimum: 1, maximum: 16, doc: The samples along each side of a bin.}
  layout: {type: string, choices: [NCHW, NHWC], default: NCHW, doc: The order of the axes.}
requires:
  - {that: H > 0 and W > 0, else: the images must have pixels}
  - min(output_size) > 0
positional: [images, boxes, image_index, output_size]
kernel: llm_ops_kernels.detection:roi_align
gradient:
  images: >-
    lib.roi_align_grad(grad(regions), images, boxes, image_index, output_size,
    samples=samples, layout=layout)
benchmarks:
  - {N: 2, C: 64, H: 50, W: 50, R: 64, output_size: [7, 7]}
examples:
  - doc: The left and the right half of one image.
    inputs:
      images: [[[[1.0, 2, 3, 4], [5, 6, 7, 8]]]]
      boxes: [[0, 0, 4, 2]]
      image_index: [0]
    attrs: {output_size: [1, 2]}
    outputs: {regions: [[[[3.5, 5.5]]]]}
