"""Constants, placeholders, identities and branches, as direct calls see them."""

from typing import NoReturn

import numpy as np

from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.shapes import Shape


def const(*, value: Array, dtype: str) -> Array:
    return value


def placeholder(*, dtype: str, shape: Shape) -> NoReturn:
    raise InvalidArgumentError("a placeholder has no value until a session feeds it")


def placeholder_with_default(input: Array, *, shape: Shape) -> Array:
    return input


def identity(input: Array) -> Array:
    return input


def enter(data: Array, **attrs: object) -> Array:
    return data


def identity_n(input: list[Array]) -> list[Array]:
    return input


def no_op() -> None:
    return None


def switch(data: Array, pred: Array) -> tuple[Array | None, Array | None]:
    return (None, data) if pred else (data, None)


def merge(inputs: list[Array]) -> tuple[Array, np.int32]:
    # Outside a graph nothing is dead, so the first input is the first live one.
    return inputs[0], np.int32(0)
