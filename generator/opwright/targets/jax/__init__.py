"""The `jax` target: the subpackage `NAME.jax`."""
