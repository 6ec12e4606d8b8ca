"""Runs graphs. A session turns a graph into plans of steps, and never changes it."""

from .session import Session

__all__ = ["Session"]
