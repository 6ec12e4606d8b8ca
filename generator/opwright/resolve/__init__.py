"""Stage 2, resolve: models to the view that all targets share, with final names."""
