name: UpperBound
extends: _array_search
summary: Finds the last place in a sorted row at which each value could be inserted.
outputs:
  output:
    doc: For each value, how many elements of its row are not greater. NaN gives them all.
kernel: opwright_kernels.arrays.searching:upper_bound
examples:
  - inputs: {sorted_inputs: [[1, 4, 4, 6], [0, 2, 3, 5]], values: [[4, 7], [-1, 3]]}
    outputs: {output: [[3, 4], [0, 3]]}
