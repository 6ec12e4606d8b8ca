requires:
  - that: FH > 0 and FW > 0 or 0 in (N, rows, columns, K)
    else: the filter must have a height and a width
