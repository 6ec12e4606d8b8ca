"""What compiled code needs to hand its own call to other threads. Addresses are ints."""

from typing import Any

from llvmlite import ir

from .intrinsics import emits, intrinsic, types, utils

_WORD, _STATUS = ir.IntType(64), ir.IntType(32)
_TASK = ir.FunctionType(_STATUS, [_WORD] * 3)


def _pointer(builder: Any, address: Any) -> Any:
    return builder.inttoptr(address, _WORD.as_pointer())


def _read(context: Any, builder: Any, _: Any, address: Any) -> Any:
    return builder.load_atomic(_pointer(builder, address), "acquire", 8, typ=_WORD)


def _write(context: Any, builder: Any, _: Any, address: Any, value: Any) -> Any:
    builder.store_atomic(value, _pointer(builder, address), "release", 8)
    return context.get_dummy_value()


def _increase(context: Any, builder: Any, _: Any, address: Any, by: Any) -> Any:
    return builder.atomic_rmw("add", _pointer(builder, address), by, "acq_rel")


def _swap(context: Any, builder: Any, _: Any, address: Any, old: Any, new: Any) -> Any:
    outcome = builder.cmpxchg(
        _pointer(builder, address), old, new, "acq_rel", "acquire"
    )
    return builder.extract_value(outcome, 1)


def _this_call(context: Any, builder: Any, _: Any) -> Any:
    # numba's own two come first: the places for the result and for an exception.
    kernel = builder.function
    result, exception, _, _, _, *rest = kernel.args
    layout = ir.LiteralStructType([argument.type for argument in rest])
    frame = utils.alloca_once(builder, layout)
    builder.store(utils.make_anonymous_struct(builder, rest), frame)

    task = ir.Function(builder.module, _TASK, f"{kernel.name}.task")
    task.linkage = "internal"
    body = ir.IRBuilder(task.append_basic_block())
    first, last, address = task.args
    saved = body.load(body.inttoptr(address, layout.as_pointer()), typ=layout)
    arguments = [
        *(body.alloca(place.type.pointee) for place in (result, exception)),
        *(first, last, _WORD(0)),
        *(body.extract_value(saved, at) for at in range(len(rest))),
    ]
    body.ret(body.call(kernel, arguments, attrs=["noinline"]))

    addresses = [builder.ptrtoint(each, _WORD) for each in (task, frame)]
    return utils.pack_array(builder, addresses)


def _run_task(context: Any, builder: Any, _: Any, task: Any, *arguments: Any) -> Any:
    status = builder.call(builder.inttoptr(task, _TASK.as_pointer()), arguments)
    return builder.icmp_signed(">", status, _STATUS(0))


@intrinsic
def read(_: Any, address: Any) -> Any:
    """Sees all that a thread did before it wrote this word."""
    return emits(types.int64, _read)(address)


@intrinsic
def write(_: Any, address: Any, value: Any) -> Any:
    return emits(types.none, _write)(address, value)


@intrinsic
def increase(_: Any, address: Any, by: Any) -> Any:
    return emits(types.int64, _increase)(address, by)


@intrinsic
def swap(_: Any, address: Any, old: Any, new: Any) -> Any:
    """Writes `new` if the word is still `old`, and says whether it was."""
    return emits(types.boolean, _swap)(address, old, new)


@intrinsic
def this_call(_: Any) -> Any:
    """For a kernel `(first, last, board, ...)`: a task that calls it again, and a frame.

    The frame holds its other arguments, and lasts until the kernel returns.
    """
    return emits(types.UniTuple(types.int64, 2), _this_call)()


@intrinsic
def run_task(_: Any, task: Any, first: Any, last: Any, frame: Any) -> Any:
    """Calls a task's kernel with no board. True if that raised."""
    return emits(types.boolean, _run_task)(task, first, last, frame)
