"""Every private name of PyTorch that the runtime uses, and what differs by version."""

import re
import sys
from collections.abc import Callable
from sys import getrefcount
from traceback import walk_stack
from typing import Any, TypeVar

import torch

OLDEST = (2, 8)
VERSION = tuple(map(int, re.findall(r"\d+", torch.__version__)[:2]))
if VERSION < OLDEST:
    raise ImportError(
        f"these operators need PyTorch {OLDEST[0]}.{OLDEST[1]} or later, "
        f"but {torch.__version__} is installed",
        name="torch",
    )

# ruff: noqa: E402
from torch import _C, Tensor
from torch._functorch.utils import enable_single_level_autograd_function
from torch._higher_order_ops import effects
from torch._library import custom_ops, utils
from torch._subclasses.fake_tensor import FakeTensorMode as FakeTensorMode
from torch._subclasses.fake_tensor import is_fake as is_fake
from torch.autograd import forward_ad
from torch.autograd.function import _SingleLevelFunction
from torch.utils import _pytree

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Operators

parse_schema: Callable[[str], Any] = _C.parse_schema
fill_defaults: Callable[..., Any] = utils.fill_defaults
has_fake_kernel = utils.has_fake_kernel
is_builtin = utils.is_builtin


def schema_of(overload: Any) -> Any:
    return overload._schema


def unregister(library: torch.library.Library) -> None:
    library._destroy()


def keep_in_order(overload: Any) -> None:
    """Stops compiled code from merging, dropping or reordering an operator's calls."""
    effects._register_effectful_op(overload, effects._EffectType.ORDERED)


def make_serializable(named_tuple: Any, name: str) -> None:
    _pytree._register_namedtuple(named_tuple, serialized_type_name=name)


def has_kernel(overload: Any, key: str) -> bool:
    return _C._dispatch_has_kernel_for_dispatch_key(overload.name(), key)


def has_autograd_kernel(overload: Any, device: str) -> bool:
    # `custom_op` registers one even when it was given no formula.
    if (definition := custom_ops._maybe_get_opdef(overload.name())) is not None:
        return definition._backward_fn is not None
    own = f"Autograd{_C._dispatch_key_for_device(device)}"
    return has_kernel(overload, "Autograd") or has_kernel(overload, own)


def cache_shardings_by_all_arguments(overload: Any) -> None:
    """`register_sharding` leaves attrs that aren't ints out of DTensor's cache key."""
    from torch.distributed.tensor import DTensor
    from torch.distributed.tensor._op_schema import RuntimeSchemaInfo

    infos = DTensor._op_dispatcher.sharding_propagator.op_to_schema_info
    infos[overload] = RuntimeSchemaInfo(static_argnum=0, needs_pytree=True)


# Dispatch

autocast_disabled: Callable[[], Any] = _C._DisableAutocast
_DEVICE_KEYS = [
    getattr(torch.DispatchKey, key) for key in ("CPU", "CUDA", "XPU", "MPS")
]
_plain: dict[int, int] = {}


def plain_keys(keys: Any) -> int:
    """The keys as a number; 0 if a tracer, a subclass or the like lies below autograd."""
    number: int = keys.raw_repr()
    if number not in _plain:
        highest = (keys & _C._after_autograd_keyset).highestPriorityTypeId()
        _plain[number] = number if highest in _DEVICE_KEYS else 0
    return _plain[number]


def below_autograd(overload: Any, keys: Any, args: tuple[Any, ...]) -> Any:
    with _C._AutoDispatchBelowAutograd():
        return overload.redispatch(keys & _C._after_autograd_keyset, *args)


# Autograd


class SingleLevelFunction(_SingleLevelFunction):
    """Unlike `autograd.Function`, it works within an operator under `torch.func.grad`."""

    _compiled_autograd_key = staticmethod(
        torch.autograd.Function._compiled_autograd_key
    )


is_transformed = _C._are_functorch_transforms_active


def is_recording(args: tuple[Any, ...]) -> bool:
    """Whether autograd must see a call."""
    if torch.is_grad_enabled() and _C._any_requires_grad(*args):
        return True
    return forward_ad._current_level >= 0


single_level_functions = enable_single_level_autograd_function


def for_outer_levels(run: Callable[[], Any]) -> Any:
    """`apply` turns autograd off, but each `torch.func.grad` around it must record."""
    with torch.enable_grad(), forward_ad._set_fwd_grad_enabled(True):
        return run()


def is_asked_for(node: Any) -> bool:
    """`torch.autograd.grad` may ask for only some of what needs a gradient."""
    try:
        return _C._will_engine_execute_node(node)
    except RuntimeError:  # its answer for a leaf that `grad` does ask for
        return True


def is_in_backward() -> bool:
    return _C._current_graph_task_id() != -1


def is_in_checkpoint() -> bool:
    """Whether a checkpoint runs this code, within the present backward pass or trace."""
    for frame, _ in walk_stack(sys._getframe()):
        module, name = frame.f_globals.get("__name__", ""), frame.f_code.co_qualname
        if module == "torch.utils.checkpoint" or name.startswith("TagActivationCheck"):
            return True
        if name == "_engine_run_backward":
            break
        if module in ("torch._functorch.aot_autograd", "torch._dynamo.convert_frame"):
            break
    return False


def outside_transforms() -> Any:
    """A context in which `vmap` doesn't see the calls that are made."""
    return _C._ExcludeDispatchKeyGuard(
        _C.DispatchKeySet(_C.DispatchKey.FuncTorchVmapMode)
    )


# Tensors


def version_of(tensor: Tensor) -> int | None:
    """How often it has been changed in place."""
    return None if tensor.is_inference() else tensor._version


def base_of(tensor: Tensor) -> Tensor | None:
    return tensor._base


def is_batched(tensor: Tensor) -> bool:
    while _C._functorch.is_functorch_wrapped_tensor(tensor):
        if _C._functorch.is_batchedtensor(tensor):
            return True
        tensor = _C._functorch.get_unwrapped(tensor)
    return False


def is_sole_owner(tensor: Tensor) -> bool:
    """Whether no other tensor, storage object or library can reach its memory."""
    storage = tensor.untyped_storage()
    counts = _tensor_count(tensor), _storage_count(storage._cdata), getrefcount(storage)
    # A storage can't be resized if another library owns it, or numpy has seen it.
    return counts == _COUNTS_OF_NEW_STORAGE and storage.resizable()


def _counts_of_new_storage() -> tuple[int, int, int]:
    """They differ between versions of PyTorch, and of Python."""
    tensor = torch.empty(1, device="cpu")
    storage = tensor.untyped_storage()
    return _tensor_count(tensor), _storage_count(storage._cdata), getrefcount(storage)


_tensor_count = _C.TensorBase._use_count  # type: ignore[attr-defined]
_storage_count = _C._storage_Use_Count
_COUNTS_OF_NEW_STORAGE = _counts_of_new_storage()


# Compiling

check: Callable[[Any], None] = torch._check
assert_async = torch._assert_async


def untraced(function: _Function) -> _Function:
    """As `torch.compiler.disable`, which would import the compiler and slow each call."""
    frames: Any = _C._dynamo.eval_frame
    skip = frames._FrameAction.SKIP
    strategy = frames._FrameExecStrategy(skip, skip)
    frames.set_code_exec_strategy(function.__code__, strategy)
    vars(function)["_torchdynamo_disable"] = True
    return function


def constant_when_traced(function: _Function) -> _Function:
    """As `torch.compiler.assume_constant_result`, which would import the compiler."""
    vars(function)["_dynamo_marked_constant"] = True
    return function
