repos:
  - repo: local
    hooks:
      - id: opwright-generate
        name: opwright generate --check
        entry: opwright generate --check
        language: system
        pass_filenames: false
        always_run: true
