"""The kernels of llm_ops. Their arguments have passed the specs' rules."""
