"""Makes a spec of one PyTorch operator, with a back end that calls it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch

from opwright_runtime.arrays import dtypes

from ..spec.identifiers import Scope
from .draft import Draft, said

_TENSOR = "TensorType"
_ATTR_TYPES = {
    "IntType": "int",
    "SymIntType": "int",
    "FloatType": "float",
    "SymFloatType": "float",
    "BoolType": "bool",
    "SymBoolType": "bool",
    "NumberType": "number",
    "ComplexType": "number",
    "StringType": "string",
    "ScalarTypeType": "dtype",
}
_SCALAR_DTYPES = {"int": "int64", "float": "float64", "bool": "bool", "number": None}
# A schema gives a default dtype as its number.
_DTYPE_NAMES = {
    torch.ops.prim.dtype(torch.empty(0, dtype=getattr(torch, name))): name
    for name in dtypes.IN_TORCH
}


class InexpressibleError(Exception):
    """Says what the operator has that no spec can have."""


class _Type(NamedTuple):
    """A schema's type, taken apart: `Tensor?[]?` has all three marks."""

    kind: str
    is_optional: bool
    is_list: bool
    has_gaps: bool
    text: str

    @classmethod
    def of(cls, argument: Any) -> "_Type":
        inner, marks = argument.real_type, []
        for wrapper in (torch.OptionalType, torch.ListType, torch.OptionalType):
            marks.append(isinstance(inner, wrapper))
            inner = inner.getElementType() if marks[-1] else inner
        is_optional, is_list, has_gaps = marks
        is_class = isinstance(inner, torch.ClassType)
        text = "a custom class" if is_class else f"type {inner}{'[]' * is_list}"
        return cls(inner.kind(), is_optional, is_list, has_gaps, text)


class Converter:
    def __init__(self, reference: str, name: str) -> None:
        """`reference` is as `torch_op` takes it, and `name` is the spec's."""
        self._reference = reference
        qualified, _, overload = reference.partition(".")
        try:
            self._schema: Any = torch._C._get_schema(qualified, overload)
        except RuntimeError:
            raise InexpressibleError("kernels but no schema") from None
        self._tags = torch._C._get_operation_overload(qualified, overload)[2]
        self._draft = Draft(name)
        self._names = Scope(argument.name for argument in self._schema.arguments)
        self._inputs: dict[str, Any] = {}
        self._attrs: dict[str, Any] = {}
        self._dtype_attrs: dict[str, Any] = {}

    def draft(self, modules: Sequence[str]) -> Draft:
        if "...) -> " in (text := str(self._schema)) or text.endswith("..."):
            raise InexpressibleError("any number of arguments or results")
        positional = self._add_arguments()
        outputs = self._outputs()
        needs = " and ".join(f"`{module}`" for module in modules)
        self._draft.document = said(
            name=self._draft.name,
            summary=f"Calls `torch.ops.{self._reference.replace('::', '.')}`.",
            description=needs and f"Import {needs} before the first call.",
            inputs=self._inputs,
            outputs=outputs,
            attrs=self._attrs | self._dtype_attrs,
            backends={"native": {"torch_op": self._reference}},
            stateful=torch.Tag.nondeterministic_seeded in self._tags,
            metadata={"schema": text},
        )
        if positional != [*self._inputs]:
            self._draft.document["positional"] = positional
        if torch.Tag.inplace_view in self._tags:
            message = (
                "it changes a tensor's shape, strides or storage, "
                "whereas `mutable` speaks of its elements"
            )
            self._draft.note(["name"], "approximated", message)
        return self._draft

    def _add_arguments(self) -> list[str]:
        """Gives those that go by position."""
        positional, left_out = [], []
        for argument in self._schema.arguments:
            if not self._add_argument(argument):
                left_out.append(argument.name)
            # Past a gap, a position would mean another argument than it does in PyTorch.
            elif not (argument.kwarg_only or left_out):
                positional.append(argument.name)
        if left_out:
            message = (
                f"a spec has no type for {', '.join(left_out)}; PyTorch's default holds"
            )
            self._draft.note(["name"], "not-imported", message)
        return positional

    def _add_argument(self, argument: Any) -> bool:
        """False for one that a spec can't have, and that a call can do without."""
        kind = _Type.of(argument)
        if kind.kind == _TENSOR:
            self._add_input(argument, kind)
        elif kind.kind in _ATTR_TYPES and not _is_changed(argument):
            self._add_attr(argument, kind)
        elif _is_changed(argument):
            raise InexpressibleError(f"a changed argument of {kind.text}")
        elif kind.is_optional or argument.has_default_value():
            return False
        else:
            raise InexpressibleError(f"an argument of {kind.text}")
        if kind.has_gaps:
            at = ["inputs" if kind.kind == _TENSOR else "attrs", argument.name]
            message = f"the list {argument.name} can't hold None, as PyTorch's can"
            self._draft.note(at, "approximated", message)
        return True

    def _add_input(self, argument: Any, kind: _Type) -> None:
        self._inputs[argument.name] = said(
            dtype=self._dtype_attr(argument.name, kind.is_list),
            optional=kind.is_optional,
            mutable=_is_changed(argument),
        )
        if argument.has_default_value() and not kind.is_optional:
            message = f"the input {argument.name} has no default, as PyTorch's has"
            self._draft.note(["inputs", argument.name], "approximated", message)

    def _add_attr(self, argument: Any, kind: _Type) -> None:
        item_type, default = _ATTR_TYPES[kind.kind], argument.default_value
        entry: dict[str, Any] = {
            "type": f"list({item_type})" if kind.is_list else item_type
        }
        self._attrs[argument.name] = entry
        if default is None:
            entry |= said(optional=kind.is_optional)
            return
        if item_type == "dtype":
            default = _dtype_names(default)
        elif isinstance(default, complex):
            raise InexpressibleError("a complex number for a default")
        entry["default"] = default
        if kind.is_optional:
            message = f"{argument.name} has a default, and so can't be None as well"
            self._draft.note(["attrs", argument.name], "approximated", message)

    def _outputs(self) -> dict[str, Any]:
        """A changed input is no output, although PyTorch returns it."""
        returns = [*enumerate(self._schema.returns)]
        # PyTorch's convention: a flag for each result, which is None if its flag is off.
        is_masked = any(
            _Type.of(argument).kind == "BoolType" and len(returns) == argument.N
            for argument in self._schema.arguments
        )
        names, outputs = Scope(), {}
        for index, result in returns:
            if not _is_changed(result):
                # A schema that was inferred from C++ has _0 and _1 for names.
                is_named = result.name not in ("", f"_{index}")
                unnamed = f"result{index if len(returns) > 1 else ''}"
                name = names.claim(result.name if is_named else unnamed)
                outputs[name] = self._output(name, result, is_masked)
        return outputs

    def _output(self, name: str, result: Any, is_masked: bool) -> dict[str, Any]:
        kind, at = _Type.of(result), ["outputs", name]
        scalar = _ATTR_TYPES.get(kind.kind, "")
        is_scalar = scalar in _SCALAR_DTYPES and not kind.is_list
        if kind.has_gaps or not (is_scalar or kind.kind == _TENSOR):
            gaps = " that may hold None" * kind.has_gaps
            raise InexpressibleError(f"a result of {kind.text}{gaps}")
        fixed = _SCALAR_DTYPES.get(scalar)
        entry = said(
            dtype=fixed or self._dtype_attr(name, kind.is_list, optional=True),
            optional=kind.is_optional or is_masked,
        )
        if is_scalar:
            entry["shape"] = []
            message = f"{name} is a scalar tensor, where PyTorch gives a Python number"
            self._draft.note(at, "approximated", message)
        elif result.alias_info is not None:
            message = f"{name} is a copy, where PyTorch gives a view"
            self._draft.note(at, "approximated", message)
        return entry

    def _dtype_attr(self, owner: str, is_list: bool, optional: bool = False) -> str:
        """A schema ties no two tensors to one dtype, so each has an attr of its own."""
        name = self._names.claim(f"T{owner}")
        kind = "list(dtype)" if is_list else "dtype"
        self._dtype_attrs[name] = said(type=kind, optional=optional)
        return name


def _is_changed(argument: Any) -> bool:
    return argument.alias_info is not None and argument.alias_info.is_write


def _dtype_names(code: Any) -> Any:
    if isinstance(code, list):
        return [*map(_dtype_names, code)]
    if code not in _DTYPE_NAMES:
        raise InexpressibleError("a default dtype that specs lack")
    return _DTYPE_NAMES[code]
