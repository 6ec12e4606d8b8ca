"""What the targets that write `NAME.torch` and `NAME.jax` share."""
