"""The project that `opwright init` writes."""
