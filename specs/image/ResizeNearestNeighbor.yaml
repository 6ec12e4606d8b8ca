name: ResizeNearestNeighbor
extends: _image_resize
summary: Resizes images by repeating or dropping pixels.
description: |
  Along each axis, new pixel `i` is old pixel `floor(i * scale)`. With `align_corners` it is
  `round(i * scale)`, and with `half_pixel_centers` it is `floor((i + 0.5) * scale)`.
kernel: opwright_kernels.image.resize_nearest:resize_nearest_neighbor
gradient:
  images: >-
    lib.resize_nearest_neighbor_grad(grad(resized_images), (H, W),
    align_corners=align_corners, half_pixel_centers=half_pixel_centers)
examples:
  - inputs:
      images: [[[[1], [2]]]]
      size: [2, 3]
    outputs:
      resized_images: [[[[1], [1], [2]], [[1], [1], [2]]]]
  - doc: Shrinking keeps the pixels under the new centres.
    inputs:
      images: [[[[1], [2], [3], [4]]]]
      size: [1, 2]
    attrs: {half_pixel_centers: true}
    outputs:
      resized_images: [[[[2], [4]]]]
