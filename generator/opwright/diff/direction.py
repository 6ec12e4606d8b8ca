"""One version's calls, put to the other version: by proof, and by trial."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from opwright_runtime import TensorInfo
from opwright_runtime.errors import OpError
from opwright_runtime.model.declarations import Require
from opwright_runtime.model.signature import Arg, Signature
from opwright_runtime.shapes import Shape

from .algebra import Term
from .pairing import Pair
from .proofs import follows
from .reading import Reading
from .trials import Call, draw_calls, outcome
from .version import Version


class Trial(NamedTuple):
    """A call that fits the source's shapes, and how it fares with the target's."""

    call: Call
    """In the target's names."""
    is_valid: bool
    """Whether it meets the source's conditions too."""
    before: dict[str, list[Shape]]
    after: dict[str, list[Shape]] | OpError


class Direction:
    """`names` leads from the target's entries to the source's, by section."""

    def __init__(self, pair: Pair, forward: bool) -> None:
        source, target = (pair.old, pair.new) if forward else (pair.new, pair.old)
        self.names = {
            section: {
                (after if forward else before): (before if forward else after)
                for before, after in pair.namesakes(section).items()
            }
            for section in ("inputs", "outputs", "attrs")
        }
        self.source = Reading(source)
        self.target = Reading(target, self.source, self.names)
        self.algebra = self.source.algebra

    def args(self, section: str) -> Iterator[tuple[Arg, Arg]]:
        """Each of the target's inputs or outputs that the source has, after the source's."""
        own, other = self.source.version.args, self.target.version.args
        for name, known in self.names[section].items():
            yield own[section][known], other[section][name]

    def proves(self, goal: Term, *facts: Term) -> bool:
        """Whether the goal holds in all the source's calls for which the facts do."""
        return follows(self.algebra, goal, [*facts, *self._facts])

    @cached_property
    def _facts(self) -> list[Term]:
        requires = self.source.version.spec.signature.rules.requires
        conditions = (self.source.condition(each.that) for each in requires)
        return [*self.source.declared_facts(), *conditions]

    def refusal(self, condition: Require) -> OpError | None:
        """The error of a call that worked, if one is found that fails the condition."""
        signature = _requiring(self.target.version, [condition])
        fitting = (t for t in self.trials if t.is_valid and isinstance(t.after, dict))
        results = (outcome(signature, trial.call) for trial in fitting)
        return next((each for each in results if isinstance(each, OpError)), None)

    @cached_property
    def trials(self) -> list[Trial]:
        source, target = self.source.version, self.target.version
        own, other = _requiring(source, ()), _requiring(target, ())
        # What the target's attrs refuse by themselves is for other rules to report.
        bare = (Arg(a.name, a.dtype, count=a.count) for a in other.inputs)
        shapeless = Signature([*bare], (), [*other.attrs.values()])
        found = []
        for call in draw_calls(source, target):
            before, moved = outcome(own, call), self._moved(call)
            if isinstance(before, dict) and isinstance(outcome(shapeless, moved), dict):
                is_valid = not source.op.requires or isinstance(
                    outcome(source.spec.signature, call), dict
                )
                found.append(Trial(moved, is_valid, before, outcome(other, moved)))
        return found

    def _moved(self, call: Call) -> Call:
        """The call as the target gets it. What it must have and can't get is unknown."""
        signature = self.target.version.spec.signature
        inputs: dict[str, Any] = {}
        for arg in signature.inputs:
            unknown = [TensorInfo()] if signature.is_list(arg) else TensorInfo()
            entry = call.inputs.get(self.names["inputs"].get(arg.name, ""))
            inputs[arg.name] = unknown if entry is None and not arg.optional else entry
        attrs = {}
        for name, attr in signature.attrs.items():
            default = None if attr.required else attr.default
            attrs[name] = call.attrs.get(self.names["attrs"].get(name, ""), default)
        attrs.update(_inferred(signature, inputs))
        return Call(inputs, attrs)


def _inferred(
    signature: Signature, inputs: dict[str, Any]
) -> Iterable[tuple[str, Any]]:
    for arg in signature.inputs:
        entry = inputs[arg.name]
        if arg.count and entry is not None:
            yield arg.count, len(entry)
        elif arg.dtype in signature.attrs and entry is not None:
            is_list = signature.is_list(arg)
            yield arg.dtype, (*(t.dtype for t in entry),) if is_list else entry.dtype


def _requiring(version: Version, conditions: Sequence[Require]) -> Signature:
    whole = version.spec.signature
    rules = whole.rules._replace(requires=conditions)
    return Signature(whole.inputs, whole.outputs, [*whole.attrs.values()], rules)
