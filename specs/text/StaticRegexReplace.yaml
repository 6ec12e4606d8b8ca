name: StaticRegexReplace
summary: Replaces the matches of a simple regular expression.
description: |
  The pattern is a row of characters, classes such as `[^a-z]`, and `.`, `\d`, `\s` or `\w`.
  The last of them may have a `+`. That is enough to strip punctuation, tags and runs of
  spaces. Any other pattern raises `UnimplementedError`.
inputs:
  input:
    dtype: string
    shape: [...]
    doc: The texts, in UTF-8.
outputs:
  output:
    dtype: string
    shape: [...]
    doc: Each text after the replacements.
attrs:
  pattern:
    type: string
    doc: What to look for.
  rewrite:
    type: string
    doc: What to put in its place. `\0` stands for the match, and `\\` for a backslash.
  replace_global:
    type: bool
    default: true
    doc: Whether to replace every match, or only the first.
kernel: opwright_kernels.text.patterns:replace
examples:
  - inputs: {input: ["To be, or not!"]}
    attrs: {pattern: '[,!]', rewrite: ' \0'}
    outputs: {output: ["To be , or not !"]}
  - inputs: {input: a  b  c}
    attrs: {pattern: '\s+', rewrite: _, replace_global: false}
    outputs: {output: a_b  c}
  - inputs: {input: ab}
    attrs: {pattern: (a|b)*, rewrite: ""}
    raises: UnimplementedError
