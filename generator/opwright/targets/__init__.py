"""What is generated. Each target has its own view, filters and file names."""
