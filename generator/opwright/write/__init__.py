"""Stage 4, write: the one place that touches the output folder."""
