"""Kernels for the ops that run only while a SavedModel is loaded.

They change variables and tables, or read files, which no loaded graph may do.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

import opwright_tf as ops
from opwright_kernels.lists.items import held_by
from opwright_kernels.tables.hash_tables import Table, open_table
from opwright_runtime import Node, TensorInfo
from opwright_runtime.arrays import dtypes
from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.errors import FailedPreconditionError, InvalidArgumentError
from opwright_runtime.graph.builtin import OpaqueKernel, OpaqueKernels

from ..stored import stored_attr
from .assets import Assets
from .resources import Resource, resource_of
from .restoring import Checkpoints
from .vocabularies import TEXT_INITIALIZER, read_vocabulary


@dataclass
class Variable:
    """What a handle holds. Here a TensorFlow 1 reference is a handle too."""

    node: Node
    value: Array | None = None


def setup_kernels(
    variables: dict[Resource, Variable], checkpoints: Checkpoints, assets: Assets
) -> OpaqueKernels:
    """The kernels keep the model's variables in `variables`."""

    def variable(node: Node) -> Array:
        found = variables.setdefault(resource_of(node), Variable(node))
        return dtypes.make_handle(found)

    def read_file(node: Node, filename: Array) -> Array:
        return np.array(assets.read(assets.locate(filename)), object)

    def read_text(node: Node, handle: Array, filename: Array) -> Array:
        table = open_table(handle)
        if table.is_mutable:
            raise InvalidArgumentError("a mutable table can't be filled from a file")
        if table.entries is None:
            types = table.key_dtype, table.value_dtype
            table.entries = read_vocabulary(node, filename, assets, *types)
        return handle

    kernels: dict[str, Callable[..., Array]] = {
        "VarHandleOp VariableV2 Variable": variable,
        "ReadVariableOp DisableCopyOnRead": lambda node, handle: _value(handle),
        "VarIsInitializedOp IsVariableInitialized": _is_initialized,
        "VariableShape": _shape,
        "ResourceGather": _gather,
        "ResourceGatherNd": lambda node, handle, at: ops.gather_nd(_value(handle), at),
        "Assign AssignVariableOp": _assign,
        "AssignAdd AssignAddVariableOp": partial(_update, ops.add_v2),
        "AssignSub AssignSubVariableOp": partial(_update, ops.sub),
        "ScatterUpdate ResourceScatterUpdate": partial(
            _scatter, np.ndarray.__setitem__
        ),
        "ScatterAdd ResourceScatterAdd": partial(_scatter, np.add.at),
        "ScatterSub ResourceScatterSub": partial(_scatter, np.subtract.at),
        "LookupTableInsertV2": _insert,
        "LookupTableRemoveV2": _remove,
        TEXT_INITIALIZER: read_text,
        "ReadFile": read_file,
    }
    return OpaqueKernels(
        {op: _one_result(f) for names, f in kernels.items() for op in names.split()},
        RestoreV2=checkpoints.restore,
    )


def _one_result(kernel: Callable[..., Array]) -> OpaqueKernel:
    return lambda node, inputs: [kernel(node, *inputs)]


def _variable(handle: Array) -> Variable:
    return held_by(handle, Variable, "a variable")


def _value(handle: Array) -> Array:
    variable = _variable(handle)
    if variable.value is None:
        name = variable.node.name
        raise FailedPreconditionError(f"the variable {name!r} has no value yet")
    return variable.value


def _is_initialized(node: Node, handle: Array) -> Array:
    return np.array(_variable(handle).value is not None)


def _shape(node: Node, handle: Array) -> Array:
    out_type = stored_attr(node, "out_type", "dtype", "int32")
    return ops.shape(_value(handle), out_type=out_type)


def _gather(node: Node, handle: Array, indices: Array) -> Array:
    axis = stored_attr(node, "batch_dims", "int", 0)
    return ops.gather_v2(_value(handle), indices, axis, batch_dims=axis)


def _assign(node: Node, handle: Array, value: Array) -> Array:
    _variable(handle).value = value
    return handle


def _update(
    combine: Callable[..., Array], node: Node, handle: Array, change: Array
) -> Array:
    old = _value(handle)
    if old.shape != change.shape:
        raise InvalidArgumentError(
            f"the variable is {TensorInfo.of(old)}, got {TensorInfo.of(change)}"
        )
    return _assign(node, handle, combine(old, change))


def _scatter(
    apply: Callable[..., None], node: Node, handle: Array, rows: Array, updates: Array
) -> Array:
    value = _value(handle).copy()
    shape = ops.gather_v2(value, rows, 0).shape  # this checks the rows too
    if updates.shape not in ((), shape):
        raise InvalidArgumentError(f"updates must be a scalar or have shape {[*shape]}")
    apply(value, rows, updates)
    return _assign(node, handle, value)


def _entries_to_change(table: Table) -> dict[Any, Any]:
    if not table.is_mutable:
        raise InvalidArgumentError("a static table can't be changed")
    table.sources = None, None
    return table.filled_entries()


def _insert(node: Node, handle: Array, keys: Array, values: Array) -> Array:
    if keys.shape != values.shape:
        raise InvalidArgumentError("keys and values must have one shape")
    entries = _entries_to_change(open_table(handle, keys, values))
    entries.update(zip(keys.ravel().tolist(), values.ravel().tolist(), strict=True))
    return handle


def _remove(node: Node, handle: Array, keys: Array) -> Array:
    entries = _entries_to_change(open_table(handle))
    for key in keys.ravel().tolist():
        entries.pop(key, None)
    return handle
