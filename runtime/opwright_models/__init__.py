"""Loads, optimises and saves TensorFlow graph files, without TensorFlow."""

from .loading import load
from .optimizing import optimize
from .saving import save

__all__ = ["load", "optimize", "save"]
