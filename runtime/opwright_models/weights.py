"""Finds a frozen graph's parameters."""

from collections.abc import Iterable

from opwright_runtime import Node
from opwright_runtime.arrays import dtypes
from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.graph.static_types import constant_value


def float_constants(nodes: Iterable[Node]) -> list[Array]:
    values = (constant_value(n) for n in nodes if n.graph.role_of(n) == "constant")
    return [v for v in values if dtypes.kind_of(dtypes.name_of(v.dtype)) == "float"]
