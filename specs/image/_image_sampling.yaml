attrs:
  T:
    type: dtype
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
requires:
  - not (align_corners and half_pixel_centers)
