"""Stage 1, load: YAML files to frozen, checked models with source positions."""
