"""Which versions a library has, and which spec gives each op in each of them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ..diagnostics import Diagnostic
from .source import Spec

MAX_VERSIONS = 1000


def in_order(specs: Sequence[Spec]) -> list[Spec]:
    """By op name, and each op's oldest spec first."""
    return sorted(specs, key=lambda spec: (spec.op.name, _since(spec, otherwise=-1)))


def histories(specs: Sequence[Spec]) -> dict[str, list[Spec]]:
    """Each op's specs, oldest first."""
    found = defaultdict(list)
    for spec in in_order(specs):
        found[spec.op.name].append(spec)
    return found


def versions_of(specs: Sequence[Spec]) -> range:
    """Empty for a library without versions."""
    return range(
        min((spec.versions.start for spec in specs), default=0),
        max((max(s.versions.stop, _after_until(s)) for s in specs), default=0),
    )


def ops_at(specs: Sequence[Spec], version: int | None) -> dict[str, Spec]:
    """The library at a version, by op name. None stands for the newest."""
    if version is None and (numbers := versions_of(specs)):
        version = numbers[-1]
    found: dict[str, Spec] = {}
    for spec in specs:
        if version is None or version in spec.versions:
            found.setdefault(spec.op.name, spec)
    return found


def describe(versions: range) -> str:
    first, last = versions[0], versions[-1]
    return f"version {first}" if first == last else f"versions {first} to {last}"


def assign_versions(specs: Sequence[Spec]) -> list[Diagnostic]:
    """The mistakes in the specs' `since` and `until`. Sets their `versions`."""
    by_name = histories(specs)
    problems = [p for history in by_name.values() for p in _conflicts(history)]
    stated = [
        (number, key, spec)
        for spec in specs
        for key, number in (("since", spec.op.since), ("until", spec.op.until))
        if number is not None
    ]
    if not stated:
        return problems
    least = min(number for number, _, _ in stated)
    greatest, key, newest = max(stated, key=lambda each: each[0])
    # A spec without `since` must be left a version in which it holds.
    if any(h[0].op.since is None and _end(h, 0) == least for h in by_name.values()):
        least = max(least - 1, 0)
    if greatest - least >= MAX_VERSIONS:
        message = (
            f"each version from {least} to {greatest} would be generated, and the "
            f"limit is {MAX_VERSIONS:,}; number the versions 1, 2, 3 and so on"
        )
        return [*problems, newest.problem([key], "limit", message)]
    for history in by_name.values():
        for index, spec in enumerate(history):
            first, end = _since(spec, otherwise=least), _end(history, index)
            # A faulty spec keeps one version, in which its examples are checked.
            stop = greatest + 1 if end is None else max(end, first + 1)
            spec.versions = range(first, stop)
    return problems


def _since(spec: Spec, otherwise: int) -> int:
    return otherwise if spec.op.since is None else spec.op.since


def _after_until(spec: Spec) -> int:
    return 0 if spec.op.until is None else spec.op.until + 1


def _end(history: Sequence[Spec], index: int) -> int | None:
    """The first version for which a spec no longer holds."""
    later = history[index + 1].op.since if index + 1 < len(history) else None
    ends = (history[index].op.until, later)
    return min((end for end in ends if end is not None), default=None)


def _conflicts(history: Sequence[Spec]) -> Iterator[Diagnostic]:
    for spec in history:
        since, until = spec.op.since, spec.op.until
        if since is not None and until is not None and until <= since:
            message = (
                "until is the first version without the op, "
                f"so it must be more than since ({since}), got {until}"
            )
            yield spec.problem(["until"], "bad-version", message)
    known = [
        spec
        for spec in history
        if spec.document.get("name") == spec.op.name and ("since",) not in spec.dropped
    ]
    for earlier, spec in pairwise(known):
        name, since, until = spec.op.name, spec.op.since, earlier.op.until
        if since is None:
            message = f"{name} is already defined in {earlier.file}"
            yield spec.problem(["name"], "duplicate-op", message)
        elif since == earlier.op.since:
            message = f"version {since} of {name} is already defined in {earlier.file}"
            yield spec.problem(["since"], "duplicate-op", message)
        elif since == 0:
            message = f"no version before 0 is left for {earlier.file}, without since"
            yield spec.problem(["since"], "bad-version", message)
        elif until is not None and until > since:
            message = (
                f"{spec.file} takes over {name} at version {since}; "
                f"to remove the op at {until}, put until in its last spec"
            )
            yield earlier.problem(["until"], "bad-version", message)
