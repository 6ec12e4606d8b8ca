"""What the families share to run fast: threads, vectors, compilation, BLAS, memory."""
