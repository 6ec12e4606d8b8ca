inputs:
  images:
    dtype: T
    shape: [N, H, W, C]
    doc: A batch of images, with channels last. Only the batch may be empty.
  size:
    dtype: int32
    shape: [2]
    doc: The new height and width, both positive.
outputs:
  resized_images:
    dtype: T
    shape: [N, height, width, C]
    doc: The images at their new size.
attrs:
  T:
    type: dtype
    choices: [floats, ints, uint8, uint16]
  align_corners:
    type: bool
    default: false
    doc: >-
      Whether the first and last pixels of each axis keep their places, which makes the
      scale `(old - 1) / (new - 1)` instead of `old / new`.
  half_pixel_centers:
    type: bool
    default: false
    doc: >-
      Whether a pixel is sampled at its centre instead of its corner, so that the image
      doesn't shift. It can't be combined with `align_corners`.
let:
  height: size.value[0]
  width: size.value[1]
requires:
  - not (align_corners and half_pixel_centers)
  - that: H > 0 and W > 0 and C > 0
    else: images must have a height, a width and a channel
  - that: height > 0 and width > 0
    else: size must be positive
