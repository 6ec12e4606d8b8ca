"""One module per library. Each function sets a workload up and returns what to time."""
