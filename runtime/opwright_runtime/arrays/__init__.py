"""Arrays as ops see them: dtypes, sizes, literals, DLPack, and immutable memory."""
