"""`opwright bench`: chooses what to time, and has a worker process check and time it."""
