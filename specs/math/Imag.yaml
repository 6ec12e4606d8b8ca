name: Imag
extends: _complex_part
summary: Takes the imaginary part of each element.
kernel: opwright_kernels.math.spectra:imag
examples:
  - before:
      - {op: RFFT, inputs: {input: [0.0, 1, 0, 0], fft_length: [4]}}
    inputs: {input: {from: output}}
    outputs: {output: [0, -1, 0]}
