"""Stage 4, write: the one place that touches an output folder or a site."""
