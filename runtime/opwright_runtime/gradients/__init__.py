"""Evaluates the gradient formulas of specs, on the tensors of any array library."""

from .arrays import Arrays
from .backward import backward
from .formulas import Gradient, Reads, gradient_of
from .on_numpy import vjp

__all__ = ["Arrays", "Gradient", "Reads", "backward", "gradient_of", "vjp"]
