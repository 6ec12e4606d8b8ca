"""Loads, optimises and saves TensorFlow graph files and SavedModels, without TensorFlow."""

from .loading import load
from .optimizing import optimize
from .saved_models.meta_graphs import signatures
from .saving import save

__all__ = ["load", "optimize", "save", "signatures"]
