name: StaticRegexReplace
summary: Replaces the matches of a regular expression.
description: |
  The pattern is in [RE2's syntax](https://github.com/google/re2/wiki/Syntax). An empty match
  that directly follows another match is skipped.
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
    doc: What to put in its place. `\0` stands for the match, `\1` to `\9` for its groups, and `\\` for a backslash.
  replace_global:
    type: bool
    default: true
    doc: Whether to replace every match, or only the first.
independent: ["..."]
kernel: opwright_kernels.text.patterns:replace
examples:
  - inputs: {input: ["To be, or not!"]}
    attrs: {pattern: '[,!]', rewrite: ' \0'}
    outputs: {output: ["To be , or not !"]}
  - inputs: {input: a  b  c}
    attrs: {pattern: '\s+', rewrite: _, replace_global: false}
    outputs: {output: a_b  c}
  - inputs: {input: 2024-05}
    attrs: {pattern: '^(\d+)-(\d+)$', rewrite: '\2/\1'}
    outputs: {output: 05/2024}
