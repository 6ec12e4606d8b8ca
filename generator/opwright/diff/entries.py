"""Which inputs, outputs and attrs an op has: their names, order and optionality."""

from collections.abc import Iterator

from ..diagnostics import Diagnostic
from .pairing import Pair


def compare_entries(pair: Pair) -> Iterator[Diagnostic]:
    for section in ("inputs", "outputs", "attrs"):
        yield from _removed(pair, section)
        yield from _added(pair, section)
        yield from _reordered(pair, section)
        for before, after in pair.section(section).items():
            yield from _renamed(pair, section, before, after)
            yield from _optionality(pair, section, before, after)
    for before, after in pair.attrs_to_inputs.items():
        message = f"attr {before} became an input"
        yield pair.change(("inputs", after), "attr-became-input", message)
    for before, after in pair.inputs_to_attrs.items():
        message = f"input {before} became an attr"
        yield pair.change(("attrs", after), "input-became-attr", message)


def _removed(pair: Pair, section: str) -> Iterator[Diagnostic]:
    kind = section[:-1]
    for name in pair.unpaired(pair.old, section):
        if section == "attrs" and name in pair.new.op.inferred:
            message = f"attr {name} is now inferred, so callers can't pass it"
            yield pair.change((section, name), "attr-became-inferred", message)
        else:
            message = f"{kind} {name} was removed"
            yield pair.change((section,), f"{kind}-removed", message)


def _added(pair: Pair, section: str) -> Iterator[Diagnostic]:
    kind = section[:-1]
    for name in pair.unpaired(pair.new, section):
        at = (section, name)
        if section == "outputs":
            message = f"output {name} was added, which changes what a call returns"
            yield pair.change(at, "output-added", message)
            continue
        is_attr = section == "attrs"
        required = pair.new.is_required(section, name)
        need = "required" if required else "optional"
        message = f"{need} {kind} {name} was added"
        if is_attr and name in pair.new.op.passable:
            message = f"attr {name} can now be passed, as inputs may leave it open"
        elif is_attr and name in pair.old.op.inferred:
            message = f"attr {name} is no longer inferred, and is {need}"
        yield pair.change(at, f"{need}-{kind}-added", message)


def _reordered(pair: Pair, section: str) -> Iterator[Diagnostic]:
    old, new = pair.old.entries(section), pair.new.entries(section)
    matched = pair.section(section)
    places = [new.index(matched[name]) for name in old if name in matched]
    moved = places != sorted(places)
    if section == "inputs" and places:
        # A new input in front of an old one takes its position.
        moved = moved or max(places) >= len(places)
    if moved:
        message = f"the {section} were ({', '.join(old)}) and are ({', '.join(new)})"
        yield pair.change((section,), f"{section}-reordered", message)


def _renamed(pair: Pair, section: str, before: str, after: str) -> Iterator[Diagnostic]:
    kind, at = section[:-1], (section, after)
    old = pair.old.python_names(section, before)
    new = pair.new.python_names(section, after)
    changed = [place for place in old if new.get(place, old[place]) != old[place]]
    renamed = f"{kind} {before} was renamed to {after}"
    keyword = pair.old.python_name(section, before)
    aliases = pair.new.attrs[after].aliases if section == "attrs" else ()
    # A saved graph has the attr's spec name, which may differ from its keyword.
    if keyword in aliases and before in (after, *aliases):
        message = f"attr {keyword} is now {new['parameter']}, and keeps its old keyword"
        yield pair.change(at, "attr-aliased", message)
    elif changed and before == after:
        place = changed[0]
        message = f"the {place} of {kind} {after} was {old[place]} and is {new[place]}"
        yield pair.change(at, f"{kind}-renamed", message)
    elif changed or (section == "attrs" and before not in (after, *aliases)):
        yield pair.change(at, f"{kind}-renamed", renamed)
    elif before != after:
        yield pair.change(at, "spec-name-changed", f"{renamed}, but not in Python")


def _optionality(
    pair: Pair, section: str, before: str, after: str
) -> Iterator[Diagnostic]:
    was = pair.old.is_required(section, before)
    now = pair.new.is_required(section, after)
    if was != now:
        kind, need = section[:-1], "required" if now else "optional"
        message = f"{kind} {after} is now {need}"
        yield pair.change((section, after), f"{kind}-became-{need}", message)
