"""Runs a library's C++ kernels, which its binary holds, on numpy arrays."""

from .kernel import NativeKernel

__all__ = ["NativeKernel"]
