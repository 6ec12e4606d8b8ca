"""The lists and arrays of tensors that loops read and fill."""
