"""One schema, and its kernels for PyTorch's dispatcher."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..calls.cache import remember
from ..calls.op import Op
from ..calls.overrides import current_overrides
from ..errors import OpError
from ..frameworks.nests import leaves, replaced
from ..gradients import gradient_of
from . import autocast, compile_cache, mutation, private, sharding
from .arguments import Arguments, Call, draw_seed
from .arrays import PLAIN_TENSORS
from .autograd import Recorder
from .batching import run_batched
from .kernels import Kernels
from .recomputing import define_repeatable, guarding_state
from .shortcuts import Shortcut, shortcut_key


class Implementation(NamedTuple):
    """What all the schemas of one op share."""

    op: Op[Any]
    arguments: Arguments
    kernels: Kernels
    recorder: Recorder


class Overload:
    def __init__(
        self,
        library: Any,
        schema: str,
        tags: list[Any],
        has_literals: bool,
        is_functional: bool = False,
    ) -> None:
        """`serve` must follow. `is_functional` if it stands for an in-place schema."""
        self._has_literals = has_literals
        self._is_functional = is_functional
        self.functional: Overload | None = None
        name = library.define(schema, tags=tags)
        self.operator = getattr(getattr(torch.ops, library.ns), name).default
        library.impl(name, self._real, "CompositeExplicitAutograd")
        library.impl(name, self._autograd, "Autograd", with_keyset=True)
        torch.library.register_fake(self.operator, self._fake, lib=library)
        torch.library.register_vmap(self.operator, self._vmap, lib=library)
        self._library, self._name, self._schema = library, name, schema
        self._repeatable: Any = None

    def keep_in_order(self) -> None:
        """For a stateful op."""
        private.keep_in_order(self.operator)
        self._repeatable = define_repeatable(
            self._library, self._schema, self._real, self._fake
        )

    def follow_autocast(self) -> None:
        for device in autocast.DEVICES:
            self._library.impl(self._name, self._autocast, f"Autocast{device.upper()}")

    def serve(self, implementation: Implementation) -> None:
        """A second import of the library calls this again."""
        self._op, self._arguments, self._kernels, self._recorder = implementation
        op, signature = self._op, self._op.signature
        self._run_real = self._adapted(self._kernels.real)
        self._run_fake = self._adapted(self._kernels.fake)
        is_in_place = signature.mutates and not self._is_functional
        is_pure = not (op.takes_context or signature.mutates)
        self._is_simple = is_pure and self._kernels.only_numpy
        self._input_count = len(signature.inputs)
        self._shortcuts: dict[Hashable, Shortcut] = {}
        self._has_shortcuts = (
            self._arguments.starts_with_inputs
            and is_pure
            and not (
                self._has_literals
                or self._kernels.only_numpy
                or self._kernels.has_existing
                or any(arg.is_list for arg in (*signature.inputs, *signature.outputs))
            )
        )
        has_lists = any(a.is_list for a in signature.outputs) or any(
            arg.is_list and arg.mutable for arg in signature.inputs
        )
        # Each rank would have its own seed and state, and change its own copy.
        if not (op.takes_context or is_in_place or has_lists):
            sharding.waiting[self.operator] = self._shardings

    def _adapted(self, kernel: Callable[[Call], Any]) -> Callable[[Call], Any]:
        if self._is_functional:
            return partial(mutation.on_copies, self._op.signature, kernel)
        return kernel

    def _unpack(self, args: tuple[Any, ...]) -> Call:
        return self._arguments.unpack(args, self._has_literals)

    def _seeded(self, args: tuple[Any, ...]) -> tuple[Any, ...]:
        """A direct call of a `random` operator may leave the seed out."""
        args = self._arguments.complete(args, self._has_literals)
        return (*args[:-1], draw_seed()) if args[-1] is None else args

    @private.untraced
    def _real(self, *args: Any) -> Any:
        try:
            with private.autocast_disabled():
                seeded = self._seeded(args) if self._op.random else args
                return self._run_real(self._unpack(seeded))
        except OpError as error:
            self._sign(error)
            raise

    def _fake(self, *args: Any) -> Any:
        compile_cache.add_to_key(self._op)
        try:
            return self._run_fake(self._unpack(args))
        except OpError as error:
            self._sign(error)
            raise

    @private.untraced
    def _autograd(self, keys: Any, *args: Any) -> Any:
        try:
            plain = private.plain_keys(keys)
            if plain and self._is_simple:
                call = self._arguments.unpack(args, self._has_literals)
                if private.is_recording(args):
                    return self._recorder.record(
                        partial(self._kernels.on_arrays, call), call
                    )
                return self._kernels.on_arrays(call)
            if plain and self._has_shortcuts and not current_overrides():
                key = shortcut_key(plain, args, self._input_count)
                found = self._shortcuts.get(key)
                if found is None or found.checked.choose() is not found.backend:
                    found = self._add_shortcut(key, args)
                if found is not None:
                    return found.call(args)
            op = self._op
            args = self._seeded(args) if op.random else args
            if not op.stateful:
                return self._record(keys, args)
            with guarding_state():
                return self._record(keys, args)
        except OpError as error:
            self._sign(error)
            raise

    def _add_shortcut(self, key: Hashable, args: tuple[Any, ...]) -> Shortcut | None:
        shortcut = self._kernels.shortcut_for(self._unpack(args), self._recorder)
        if key is not None and shortcut is not None:
            remember(self._shortcuts, key, shortcut)
        return shortcut

    def _record(self, keys: Any, args: tuple[Any, ...]) -> Any:
        call = self._arguments.unpack(args, self._has_literals)
        records = private.is_recording(args)
        # For plain tensors, a second dispatch would only lead to the real kernel.
        if is_plain := bool(private.plain_keys(keys)):
            if not records and not self._kernels.has_existing:
                return self._run_real(call)
            run = partial(self._run_real, call)
        else:
            run = partial(private.below_autograd, self.operator, keys, args)
            if self._repeatable is not None and _is_traced_in_checkpoint(args):
                run = partial(self._repeatable, draw_seed(), *args)
            sharding.register_for(args)
        if self._kernels.has_existing and not self._is_functional:
            result = self._delegate(call, records, is_plain)
            if result is not NotImplemented:
                return result
        if self.functional is None:
            return self._recorder.record(run, call) if records else run()
        signature = self._op.signature
        if not is_plain and self._needs_copies(call, records):
            result = self.functional.operator(*args)
            return mutation.assign_copies(signature, call, result)
        if records:
            return mutation.record_in_place(signature, self._recorder, run, call)
        return run()

    def _needs_copies(self, call: Call, records: bool) -> bool:
        """Whether a tracer, a transform or a subclass must see the functional operator."""
        signature = self._op.signature
        changed = [
            x
            for x in leaves(mutation.changed_by(signature, call.inputs))
            if x is not None
        ]
        is_eager = all(type(x) in PLAIN_TENSORS for x in changed)
        if is_eager and not private.is_transformed():
            return False
        if records or self._op.stateful or any(map(sharding.is_sharded, changed)):
            return True
        return not mutation.compilers_can_functionalize(signature)

    def _delegate(self, call: Call, records: bool, is_plain: bool) -> Any:
        """Calls a `torch_op` above autograd, so that PyTorch sees only that operator.

        NotImplemented if the call isn't its, or needs what only the spec has.
        """
        found = self._kernels.existing_for(call)
        if found is None:
            return NotImplemented
        backend, checked = found
        existing = self._kernels.existing(backend)
        if not is_plain:
            compile_cache.add_to_key(self._op)
        if records and not existing.has_gradient(checked.device):
            return NotImplemented
        if not existing.is_keyless:
            return self._kernels.delegate(backend, checked, call)
        if not records or gradient_of(self._op).formulas:
            return NotImplemented
        try:
            result = self._kernels.delegate(backend, checked, call)
        except RuntimeError:
            if is_plain:
                raise
            return NotImplemented  # it reads memory, which a traced tensor lacks
        tensors = [y for y in leaves(result) if y is not None]
        if self.functional is not None or any(y.requires_grad for y in tensors):
            return result
        # Autograd saw nothing, so a backward pass must fail rather than miss this term.
        return self._recorder.record(lambda: result, call)

    @private.untraced
    def _autocast(self, *args: Any) -> Any:
        call = self._unpack(args)
        tensors = autocast.cast_inputs(self._op, call.inputs, call.attr_values)
        cast = self._arguments.with_tensors(args, self._has_literals, tensors)
        with private.autocast_disabled():
            return self.operator(*cast)

    def _vmap(self, info: Any, dims: Any, *args: Any) -> Any:
        pairs = zip(leaves(args), leaves(dims), strict=True)
        marked = iter([_Mapped(dim) for x, dim in pairs if isinstance(x, Tensor)])
        marks = self._unpack(replaced(args, Tensor, lambda _: next(marked)))
        call, size = self._unpack(args), info.batch_size

        def run(tensors: Any, seed: Any) -> Any:
            values = self._arguments.with_tensors(args, self._has_literals, tensors)
            return self.operator(*values[:-1], values[-1] if seed is None else seed)

        seeds: Any = [call.seed] * size
        if call.seed is not None and (dim := marks.seed.dim) is not None:  # type: ignore[union-attr]
            seeds = call.seed.unbind(dim)  # type: ignore[arg-type]
        elif call.seed is None and self._op.random:
            seeds = _seeds_for(info)
        axes = [each.dim for each in leaves(marks.inputs) if isinstance(each, _Mapped)]
        result = run_batched(self._op, run, call, axes, seeds, self._is_functional)
        return result, replaced(result, Tensor, lambda _: 0)

    def _shardings(self, *args: Any) -> Any:
        return sharding.strategies(self._op, self._unpack, args)

    def _sign(self, error: OpError) -> None:
        error.op = error.op or self._op.name
        error.args = (str(error),)  # torch.compile reports its `repr`


class _Mapped:
    """Stands for a tensor under `vmap`, with the axis of its batch or None."""

    def __init__(self, dim: int | None) -> None:
        self.dim = dim


def _is_traced_in_checkpoint(args: tuple[Any, ...]) -> bool:
    is_traced = any(isinstance(x, Tensor) and private.is_fake(x) for x in leaves(args))
    return is_traced and private.is_in_checkpoint()


def _seeds_for(info: Any) -> list[Tensor]:
    if info.randomness == "error":
        raise RuntimeError(
            "vmap: a random op was called in randomness error mode; "
            "pass randomness='same' or randomness='different'"
        )
    with private.outside_transforms():
        if info.randomness == "same":
            return [draw_seed()] * int(info.batch_size)
        return [draw_seed() for _ in range(info.batch_size)]
