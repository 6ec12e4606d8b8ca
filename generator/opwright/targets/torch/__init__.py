"""The `torch` target: the subpackage `NAME.torch`."""
