let:
  pads: explicit_paddings[2 * first:2 * first + 4]
  padded: (H + sum(pads[:2]), W + sum(pads[2:]))
requires:
  - len(explicit_paddings) == (8 if padding == 'EXPLICIT' else 0)
  - all(0 <= n <= 2147483647 for n in explicit_paddings)
  - that: sum(explicit_paddings) == sum(pads)
    else: the batch and the channels can't be padded
