"""C++ headers, and all that joins a C++ kernel to the library."""
