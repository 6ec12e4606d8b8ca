"""The names that the modules of a generated `NAME.torch` use. Nothing else imports torch.

As in `library`, nothing here changes in a way that a generated package would notice.
"""

from math import inf, nan

from torch import Tensor

from ..arrays.dtypes import DType, DTypeLike, Number, NumberLike
from ..attrs import merges_attrs
from ..calls.deprecation import deprecated
from ..shapes import Shape, ShapeLike
from .arguments import TensorLike
from .operators import Operator

__all__ = [
    "DType",
    "DTypeLike",
    "Number",
    "NumberLike",
    "Operator",
    "Shape",
    "ShapeLike",
    "Tensor",
    "TensorLike",
    "deprecated",
    "inf",
    "merges_attrs",
    "nan",
]
