name: Real
extends: _complex_part
summary: Takes the real part of each element.
kernel: opwright_kernels.math.spectra:real
examples:
  - before:
      - {op: RFFT, inputs: {input: [0.0, 1, 0, 0], fft_length: [4]}}
    inputs: {input: {from: output}}
    outputs: {output: [1, 0, -1]}
