name: Angle
extends: _complex_part
summary: Takes the angle of each complex number.
outputs:
  output:
    doc: The angles from the positive real axis, in radians from -π to π.
kernel: opwright_kernels.math.spectra:angle
examples:
  - doc: The spectrum is `[2, 1 - 1j, 0]`.
    before:
      - {op: RFFT, inputs: {input: [1.0, 1, 0, 0], fft_length: [4]}}
    inputs: {input: {from: output}}
    outputs: {output: [0, -0.7853982, 0]}
