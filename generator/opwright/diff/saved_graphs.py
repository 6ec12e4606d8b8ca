"""The changes that Python callers don't notice, but that stop a graph file from loading.

A file names every attr, inferred ones too, and has a node's inputs in one flat list.
Inside a function, it refers to an output by name.
"""

from collections.abc import Iterator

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
