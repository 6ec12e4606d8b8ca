# A base of its own, so that these come before the conditions that read the sizes.
requires:
  - that: L in (2, 4)
    else: there must be 4 sizes, or 2 for height and width
  - min(input_sizes.value) >= 0
