"""The part of the spec format about kernels and their tests. Editors show this."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field, StringConstraints

from .base_model import Model
from .rule_model import ValueBounds

Reference: TypeAlias = Annotated[
    str, StringConstraints(pattern=r"^\w+(\.\w+)*:\w+(\.\w+)*$")
]
Arrays: TypeAlias = Literal["numpy", "torch"]
Comparison: TypeAlias = Literal[
    "layouts", "narrow_floats", "repeats", "backends", "gradients", "independent"
]
Skippable: TypeAlias = Literal[Comparison, "refusals"]
Size: TypeAlias = Annotated[int, Field(ge=0, le=2**24)]
Tolerance: TypeAlias = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class BackendSpec(Model):
    """Another kernel for the op."""

    kernel: Reference | None = None
    """The function, as module:function."""
    when: str | None = None
    """The condition that a call must meet for this back end to serve it."""
    arrays: Literal["numpy", "torch", "jax"] = "numpy"
    """What the kernel takes and returns. A framework's serve only NAME.torch or NAME.jax."""
    device: str | None = None
    """The type of device that it serves in its framework, such as cuda. By default, all."""
    torch_op: str | None = None
    """In place of a kernel: a registered PyTorch op, as namespace::name.overload."""
    native: str | None = None
    """In place of a kernel: the C++ file that defines Compute, from the project's folder."""
    dtypes: list[str] | None = None
    """The types that Compute is compiled for, for each dtype attr. Other calls skip it."""


class DrawnTests(Model):
    """Narrows the calls that the generated tests draw, or loosens a comparison."""

    requires: list[str] = []
    """Conditions that drawn calls meet, beyond the op's own."""
    values: dict[str, ValueBounds] = {}
    """Bounds on the elements that are drawn, by input."""
    keep: list[str] = []
    """The inputs that only take the values that the examples give them."""
    sizes: dict[str, list[Size]] = {}
    """Values to draw for a size or a run, as well as the usual ones."""
    tolerance: dict[Comparison, Tolerance] = {}
    """The relative tolerance of a comparison, by its name."""
    skip: list[Skippable] = []
    """The tests that don't hold for this op."""
