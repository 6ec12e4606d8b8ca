"""Image resizes."""
