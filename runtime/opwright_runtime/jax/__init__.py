"""The names that the modules of a generated `NAME.jax` use. Nothing else imports jax.

As in `library`, nothing here changes in a way that a generated package would notice.
"""

from math import inf, nan

from jax import Array

from ..arrays.dtypes import DType, DTypeLike, Number, NumberLike
from ..attrs import merges_attrs
from ..calls.deprecation import deprecated
from ..shapes import Shape, ShapeLike
from .arguments import TensorLike
from .host import CUSTOM_CALLS
from .operators import Operator

__all__ = [
    "CUSTOM_CALLS",
    "Array",
    "DType",
    "DTypeLike",
    "Number",
    "NumberLike",
    "Operator",
    "Shape",
    "ShapeLike",
    "TensorLike",
    "deprecated",
    "inf",
    "merges_attrs",
    "nan",
]
