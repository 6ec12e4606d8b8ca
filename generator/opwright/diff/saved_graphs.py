"""The changes that Python callers don't notice, but that stop a graph file from loading.

A file names every attr, inferred ones too, and has a node's inputs in one flat list.
Inside a function, it refers to an output by name.
"""

from collections.abc import Iterator

from opwright_runtime.attr_types import value_key
from opwright_runtime.model.attr import Attr

from ..diagnostics import Diagnostic
from .pairing import Pair

_RULE = "saved-graph-broken"


def compare_saved_graphs(pair: Pair) -> Iterator[Diagnostic]:
    for before, after in pair.outputs.items():
        same_field = pair.old.names.outputs[before] == pair.new.names.outputs[after]
        if before != after and same_field:  # else it is reported as renamed
            message = f"saved functions refer to output {after} as {before}"
            yield pair.change(("outputs", after), _RULE, message)
    for name in pair.old.op.inferred & pair.new.attrs.keys():
        if not _keeps_meaning(pair, name):
            message = f"saved graphs have an attr {name}, which now means another thing"
            yield pair.change(("attrs", name), _RULE, message)
    yield from _lengths(pair)
    yield from _file_defaults(pair)


def _file_defaults(pair: Pair) -> Iterator[Diagnostic]:
    """Compares what a file gets for an attr that it leaves out."""
    earlier = {name: name for name in pair.old.op.inferred}
    earlier |= {after: before for before, after in pair.attrs.items()}
    signature = pair.new.spec.signature
    read = {name for each in signature.expressions() for name in each.free_names}
    for name, new in pair.new.attrs.items():
        old, at = pair.old.attrs.get(earlier.get(name, "")), ("attrs", name)
        if new.file_default is None and (old is None or old.file_default is None):
            continue
        was, now = [] if old is None else _when_left_out(old), _when_left_out(new)
        if (was or old is None) and not now and name not in signature.inferred:
            message = f"saved graphs may lack attr {name}, which a file must now give"
            yield pair.change(at, _RULE, message)
        elif old is None and (name in read or new.axis_of):
            message = f"saved graphs get the file_default of attr {name}, which a rule may refuse"
            yield pair.change(at, _RULE, message)
        elif was and value_key(was) != value_key(now):
            message = f"a graph file that leaves out attr {name} gets another value"
            yield pair.change(at, "default-changed", message)
        elif old is not None and now and not was:
            message = f"a graph file may now leave out attr {name}"
            yield pair.change(at, "attr-became-optional", message)


def _when_left_out(attr: Attr) -> list[object]:
    """One value, or none if a file must give one."""
    if attr.file_default is not None:
        return [*attr.file_default]
    return [] if attr.required else [attr.default]


def _keeps_meaning(pair: Pair, name: str) -> bool:
    """Whether the value that a file has for an inferred attr still fits the node."""
    old, new = pair.old.op, pair.new.op
    if old.attrs[name].type != new.attrs[name].type:
        return False
    earlier = {after: old.inputs[before] for before, after in pair.inputs.items()}
    users = [k for k, arg in new.inputs.items() if name in (arg.dtype, arg.count)]
    return bool(users) and all(
        (
            name in (earlier[user].dtype, earlier[user].count)
            if user in earlier
            else pair.new.length_attr(new.inputs[user]) != name
        )
        for user in users
    )


def _lengths(pair: Pair) -> Iterator[Diagnostic]:
    """A list whose length a file doesn't state gets all the inputs that are left over."""
    new = pair.new.op
    lengths = {pair.new.length_attr(arg) for arg in new.inputs.values()}
    unstated = sorted(filter(None, lengths - pair.old.attrs.keys()))
    was_list = {
        pair.new.length_attr(new.inputs[after])
        for before, after in pair.inputs.items()
        if pair.old.op.is_list(pair.old.op.inputs[before])
    }
    may_be_short = any(a.optional and not new.is_list(a) for a in new.inputs.values())
    sizes_output = {pair.new.length_attr(arg) for arg in new.outputs.values()}
    for name in unstated:
        if len(unstated) > 1 or (
            name in was_list and (may_be_short or name in sizes_output)
        ):
            message = f"saved graphs lack attr {name}, which gives the length of a list"
            yield pair.change(("attrs", name), _RULE, message)
