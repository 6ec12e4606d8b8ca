"""Stage 2, resolve: models to a view whose names, hints and literals are final."""
