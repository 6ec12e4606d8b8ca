"""Calls the operator that a `torch_op` back end names."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch

from ..errors import UnimplementedError
from ..frameworks.nests import as_result, replaced
from ..model.arg import Arg
from ..model.attr import Attr
from ..model.signature import Signature
from . import private
from .arrays import dtype_name

_Fake = Callable[[list[Any], list[Any]], Any]


class ExistingOperator:
    def __init__(
        self, reference: str, signature: Signature, order: Sequence[str], fake: _Fake
    ) -> None:
        """`order` has our schema's arguments. `fake` serves if the operator has none."""
        self._signature = signature
        self._overload = overload = _look_up(reference)
        self._schema = schema = private.schema_of(overload)
        self._sources = _match(reference, schema, signature, order)
        self._left_out = {
            argument.name: None
            for argument in schema.arguments
            if argument.name not in self._sources and not argument.has_default_value()
        }
        returns = [*enumerate(schema.returns)]
        if len(returns) != len(signature.outputs):  # a spec returns no changed input
            returns = [(at, r) for at, r in returns if not _is_changed(r)]
        self._returned = [at for at, _ in returns]
        self._has_views = any(r.alias_info is not None for _, r in returns)
        is_builtin = private.is_builtin(overload)
        self._is_composite = private.has_kernel(overload, "CompositeImplicitAutograd")
        self.is_keyless = self._is_composite and not is_builtin
        """Whether it was registered with no dispatch key. PyTorch then takes it to be
        made of other operators, but it may as well read raw memory."""
        if not is_builtin and not private.has_fake_kernel(overload):
            self._lend(fake)

    def has_gradient(self, device: str) -> bool:
        return self._is_composite or private.has_autograd_kernel(self._overload, device)

    def __call__(self, attrs: Mapping[str, Any], *inputs: Any) -> Any:
        """`attrs` are by spec name. The result is as a kernel's."""
        names = (arg.name for arg in self._signature.inputs)
        values = {**attrs, **dict(zip(names, inputs, strict=True))}
        given = {theirs: values[entry.name] for theirs, entry in self._sources.items()}
        result = self._overload(**given, **self._left_out)
        results = result if len(self._schema.returns) > 1 else (result,)
        outputs = tuple(_as_tensor(results[at]) for at in self._returned)
        if self._has_views:  # our own schema promises new tensors
            outputs = replaced(outputs, torch.Tensor, torch.clone)
        return as_result(outputs)

    def _lend(self, fake: _Fake) -> None:
        """The operator's own autograd calls the operator, so the fake goes there."""

        def lent(*args: Any, **kwargs: Any) -> Any:
            args, kwargs = private.fill_defaults(self._schema, args, kwargs)
            names = (argument.name for argument in self._schema.arguments)
            given = {**dict(zip(names, args, strict=False)), **kwargs}
            values = {e.name: given[theirs] for theirs, e in self._sources.items()}
            result = fake(
                [values[arg.name] for arg in self._signature.inputs],
                [
                    _stored(values.get(a.name, a.default))
                    for a in self._signature.passed
                ],
            )
            return self._with_changed(result, given)

        torch.library.register_fake(self._overload, lent)

    def _with_changed(self, result: Any, given: Mapping[str, Any]) -> Any:
        """Our outputs, among the changed inputs that the operator returns too."""
        changed = (given[a.name] for a in self._schema.arguments if _is_changed(a))
        outputs = iter(result if len(self._returned) > 1 else [result])
        results = tuple(
            next(outputs if at in self._returned else changed)
            for at in range(len(self._schema.returns))
        )
        return as_result(results)


def _look_up(reference: str) -> Any:
    namespace, _, qualified = reference.partition("::")
    name, _, overload = qualified.partition(".")
    packet = getattr(getattr(torch.ops, namespace), name, None)
    found = getattr(packet, overload or "default", None)
    if found is not None:
        return found
    advice = "import the module that registers it before you call this op"
    if packet is not None:
        advice = f"the overloads of {name} are {', '.join(packet.overloads())}"
    raise UnimplementedError(f"PyTorch has no operator {reference}; {advice}")


def _match(
    reference: str, schema: Any, signature: Signature, order: Sequence[str]
) -> dict[str, Arg | Attr]:
    """What each of the operator's arguments gets: by name if all agree, else in order."""
    theirs = [argument.name for argument in schema.arguments]
    # Such a dtype only describes tensors, unless the operator asks for it.
    describing = {arg.dtype for arg in (*signature.inputs, *signature.outputs)}
    describing |= {arg.count or "" for arg in signature.outputs}
    entries: list[Arg | Attr] = [*signature.inputs, *signature.passed]
    ours = sorted(entries, key=lambda entry: order.index(entry.param))
    named = {n: e for e in ours for n in (e.param, e.name) if n in theirs}
    needed = [e for e in ours if e.name not in describing or e in named.values()]
    if len(named) != len(needed):
        required = sum(not _may_be_left_out(a) for a in schema.arguments)
        needed = ours if len(needed) < required else needed
        named = dict(zip(theirs, needed, strict=False))
    missing = (a for a in schema.arguments if a.name not in named)
    if len(named) < len(needed) or not all(map(_may_be_left_out, missing)):
        raise UnimplementedError(
            f"the arguments of {reference} ({', '.join(theirs)}) match the op's "
            f"({', '.join(e.param for e in ours)}) neither by name nor in order"
        )
    return named


def _may_be_left_out(argument: Any) -> bool:
    return argument.has_default_value() or isinstance(argument.type, torch.OptionalType)


def _is_changed(argument: Any) -> bool:
    return argument.alias_info is not None and argument.alias_info.is_write


def _stored(value: Any) -> Any:
    return dtype_name(value) if isinstance(value, torch.dtype) else value


def _as_tensor(result: Any) -> Any:
    """An operator may return a number, where a spec has only tensors."""
    for kinds, dtype in _NUMBERS:
        if isinstance(result, kinds):
            return torch.scalar_tensor(result, dtype=dtype)
    return result


_NUMBERS: tuple[tuple[Any, torch.dtype], ...] = (
    (bool | torch.SymBool, torch.bool),
    (int | torch.SymInt, torch.int64),
    (float | torch.SymFloat, torch.float64),
    (complex, torch.complex128),
)
