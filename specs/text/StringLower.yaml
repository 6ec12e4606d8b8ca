name: StringLower
summary: Turns capital letters into small ones.
inputs:
  input:
    dtype: string
    shape: [...]
    doc: The texts.
outputs:
  output:
    dtype: string
    shape: [...]
    doc: Each text in lower case.
attrs:
  encoding:
    type: string
    default: ""
    doc: With `utf-8`, all of Unicode's capitals change. With the empty string, only A to Z do.
requires:
  - encoding in ('', 'utf-8')
independent: ["..."]
kernel: opwright_kernels.text.strings:lower
examples:
  - inputs: {input: [To Be, ÉTÉ]}
    outputs: {output: [to be, ÉtÉ]}
  - inputs: {input: ÉTÉ}
    attrs: {encoding: utf-8}
    outputs: {output: été}
