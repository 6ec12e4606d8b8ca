"""What lets a run skip the work that the last one did."""
