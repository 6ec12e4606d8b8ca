- id: opwright-generate
  name: opwright generate --check
  description: Fails if the generated code, docs or tests are behind the specs.
  entry: opwright generate --check
  language: python
  pass_filenames: false
  always_run: true
