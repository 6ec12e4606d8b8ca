"""The back ends in Triton. They compute in float32, and copy no input."""
