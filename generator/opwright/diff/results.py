"""Compares what two specs promise of outputs: their `when`, shapes and dynamic sizes."""

from collections.abc import Iterator

from opwright_runtime.model import expressions as e
from opwright_runtime.model.arg import Arg

from .checks import Finding
from .implication import Facts
from .reading import ANY_SHAPE, Reading
from .terms import FALSE, TRUE, UNKNOWN, Axis, axes_of, is_known, without_offset


class Results:
    def __init__(self, old: Reading, new: Reading, facts: Facts) -> None:
        self._old, self._new, self._facts, self._terms = old, new, facts, old.terms

    def findings(self) -> Iterator[Finding]:
        outputs = {arg.name: arg for arg in self._old.signature.outputs}
        names = self._new.names.outputs
        for arg in self._new.signature.outputs:
            if arg.name in names:
                yield from self._output(outputs[names[arg.name]], arg)
        yield from self._dynamic_sizes()

    def _output(self, before: Arg, after: Arg) -> Iterator[Finding]:
        old, new, at = self._old, self._new, ("outputs", after.name)
        was = old.term(before.when) if before.when else TRUE
        now = new.term(after.when) if after.when else TRUE
        if before.optional and after.optional and not (before.when and after.when):
            if before.when or after.when:
                yield Finding("when-lost" if before.when else "when", (*at, "when"))
        elif was != now and before.when:
            if self._terms.can_fail(now) or not self._facts.follows(was, now):
                kind = "when-lost" if self._facts.follows(now, was) else "when"
                yield Finding(kind, (*at, "when"))
            elif after.when and not self._facts.follows(now, was):
                yield Finding("when-widened", (*at, "when"))
        at_shape = (*at, "shapes" if after.shapes else "shape")
        had, has = _shape(old, before), _shape(new, after)
        if now == FALSE or (had is None and was == now):
            return  # these calls don't have the output
        if had is None or has is None:
            yield Finding("output", at_shape)
            return
        # A shape is only evaluated in the calls that have the output.
        is_safe = was in (now, TRUE) or all(map(self._facts.gives_sizes, has))
        if had == has and is_safe:
            return
        if (
            had == [Axis(UNKNOWN, True)]
            and self._repeats_a_list(after)
            or is_safe
            and self._says_more(had, has)
        ):
            yield Finding("output-says-more", at_shape)
        elif sum(map(_is_dynamic, has)) > sum(map(_is_dynamic, had)):
            yield Finding("output-dynamic", at_shape)
        else:
            yield Finding("output", at_shape)

    def _repeats_a_list(self, output: Arg) -> bool:
        """Whether it has `[x.shape for x in inputs]`, for as many inputs."""
        match output.shapes:
            case e.For(item, e.Name(source), e.Access(e.Name(same), "shape"), ()):
                lists = (a for a in self._new.inputs if a.name == source)
                length = output.count or output.dtype
                return item == same and any(
                    (arg.count or arg.dtype) == length and not arg.optional
                    for arg in lists
                )
        return False

    def _says_more(self, had: list[Axis], has: list[Axis]) -> bool:
        had, has = [*had], [*has]
        for end in (0, -1):
            while had and has and self._refines(had[end], has[end]):
                del had[end], has[end]
        if had == [Axis(UNKNOWN, True)]:
            return all(map(self._facts.gives_sizes, has))
        return not had and not has

    def _refines(self, old: Axis, new: Axis) -> bool:
        if old.is_run or new.is_run or old == new:
            return old == new and old != Axis(UNKNOWN, True)
        is_open = old.term == UNKNOWN or (_is_dynamic(old) and is_known(new.term))
        return is_open and self._facts.gives_sizes(new)

    def _dynamic_sizes(self) -> Iterator[Finding]:
        old, new = self._old, self._new
        maximums = {
            old.symbol(name): most and old.term(most)
            for name, most in old.signature.dynamic.items()
        }
        for name, most in new.signature.dynamic.items():
            at = ("dynamic", name)
            was, now = maximums.get(new.symbol(name)), most and new.term(most)
            if was == now:
                continue
            if now is None:
                yield Finding("maximum-raised", at)
            elif was is None:
                if not self._facts.gives_sizes(Axis(now)):
                    yield Finding("maximum", at)
                elif new.symbol(name) in maximums:
                    yield Finding("maximum-lowered", at)
            elif (had := without_offset(was))[0] != (has := without_offset(now))[0]:
                yield Finding("maximum", at)
            else:
                verb = "raised" if has[1] > had[1] else "lowered"
                yield Finding(f"maximum-{verb}", at)


def _shape(reading: Reading, output: Arg) -> list[Axis] | None:
    if output.shapes:
        return [Axis(e.Call("shapes", (reading.term(output.shapes),)), True)]
    shape = reading.shape(output.shape or ANY_SHAPE)
    return None if shape is None else axes_of(shape)


def _is_dynamic(axis: Axis) -> bool:
    return isinstance(axis.term, e.Name) and axis.term.name.startswith("?dynamic")
