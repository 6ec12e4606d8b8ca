"""Libraries that carry their own copy of the runtime, and need nothing of opwright."""
