"""The spelling of identifiers, which the later stages share with the first."""

from ..spec.identifiers import Scope, camel_case, identifier, snake_case

__all__ = ["Scope", "camel_case", "identifier", "snake_case"]
