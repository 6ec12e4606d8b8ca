"""Edits random specs, and holds each compatible verdict against all small calls."""

import json
from itertools import product
from random import Random

import numpy as np

from opwright.config import Config
from opwright.diagnostics import UserError
from opwright.diff import counterexamples
from opwright.diff.libraries import compare_libraries
from opwright.spec.loader import load_specs
from opwright_runtime.calls.input_checks import check_values
from opwright_runtime.errors import OpError
from opwright_runtime.model.inference import infer
from opwright_runtime.shapes import describe


def by(selector, cases):
    return {"by": selector, "cases": cases}


NUMBERS = [
    *("N", "M", "K", "k", "g", "h", "0", "1", "2", "N + 1", "N - 1", "N * M", "N // M"),
    *("N % 2", "M % g", "N // k", "x.rank", "x.shape[0]", "x.shape[-1]", "K + 1"),
    *("len(x.shape[1:])", "max(N, 1)", "(N if flag else M)", "N * g"),
]
TESTS = [
    *("flag", "not flag", "y is None", "y is not None", "k in (0, 1)", "N in (1, 2)"),
    *("y is None or y.rank == 1", "all(n > 0 for n in x.shape)", "N % M == 0"),
    *("M == 0", "M > 0", "N > 0", "K > 0", "k >= 1", "k > -1", "M % g == 0", "N != 0"),
]
OPTIONS = {
    "x": [
        *(["N", "M"], ["N", "M"], ["M", "N"], ["N", "M", "S..."], ["S...", "N", "M"]),
        *(["...", "N", "M"], ["N", "2*M"], ["N", "M + 1"], ["N", "S...", "M"]),
        by("flag", {True: ["N", "M"], False: ["M", "N"]}),
        by("flag", {True: ["N", "M"], False: ["N", "M", "_..."]}),
        by("x.rank", {2: ["N", "M"]}),
        by("x.rank", {2: ["N", "M"], 3: ["N", "_", "M"]}),
        by("x.rank", {1: ["N"], 2: ["N", "M"]}),
    ],
    "y": [
        *(
            None,
            ["K"],
            ["K"],
            ["K"],
            ["N"],
            ["k"],
            ["g"],
            [1],
            ["_"],
            ["K", "K"],
            ["2*K"],
        ),
        *(["...", "K"], ["K", "N"], ["N*K"], ["K", "_..."], "x.shape", "x.shape[1:]"),
        by("x.rank", {2: ["K"]}),
        by("y.rank", {1: ["K"], 2: ["_", "K"]}),
        by("N", {0: ["K"], 1: ["K", "_"]}),
        by("N > 0", {True: ["K"], False: ["K", "_"]}),
    ],
    "kind": ["one", "optional", "optional", "list", "missing"],
    "broadcasts_to": [None, None, None, ["N", "M"], ["M"], "x.shape"],
    "values": [
        *({}, {}, {"minimum": 0}, {"minimum": 1}, {"exclusive_minimum": 0}),
        *({"maximum": "N"}, {"maximum": "N - 1"}, {"exclusive_maximum": "N"}),
        *({"minimum": 0, "also": -1}, {"unique": True}, {"maximum": "N // M"}),
    ],
    "z": [
        *(
            None,
            ["_"],
            ["_"],
            ["_", "_"],
            ["N"],
            ["N", "_"],
            ["N", "M"],
            ["N // M"],
            ["k"],
        ),
        *(["N - 1"], ["N // 2"], ["h"], ["..."], ["_...", "M"], ["N * k"], ["Q"]),
        *("x.shape", "x.shape[:1]", by("x.rank", {2: ["N"]}), ["x.shape[2]"]),
        by("flag", {True: ["N"], False: ["_"]}),
    ],
    "maximum": [None, "N", "N + 1", "N // M"],
    "k": [
        *({}, {}, {"minimum": 0}, {"minimum": 1}, {"maximum": 1}, {"axis_of": "x"}),
        *({"choices": [1]}, {"choices": [0, 1]}, {"exclusive_minimum": 0}),
    ],
    "g": [None, None, {"default": 1}, {"default": 0}, {"default": 2, "axis_of": "x"}],
    "h": ["N", "M", "N // M", "N + 1", 1],
}
SHAPES = [s for rank in range(3) for s in product(range(3), repeat=rank)]
X_SHAPES = [*SHAPES, (1, 1, 1), (2, 0, 1), (1, 2, 2)]


def condition(rng, depth=1):
    if depth and rng.random() < 0.4:
        word = rng.choice([" or ", " or ", " and "])
        joined = word.join(f"({condition(rng, depth - 1)})" for _ in range(2))
        return f"not ({joined})" if rng.random() < 0.1 else joined
    if rng.random() < 0.5:
        return rng.choice(TESTS)
    symbol = rng.choice(["<", "<=", ">", ">=", "==", "!="])
    return f"{rng.choice(NUMBERS)} {symbol} {rng.choice([*NUMBERS, *'012' * 9])}"


def draw(rng, plainness=0):
    """A plain spec has the first of most options, and so accepts many calls."""
    parts = {
        key: options[0] if rng.random() < plainness else rng.choice(options)
        for key, options in OPTIONS.items()
    }
    whens = {
        key: None if rng.random() < 0.3 + plainness / 2 else condition(rng)
        for key in ("when", "backend")
    }
    requires = [condition(rng) for _ in range(rng.randint(0, 2))]
    return parts | whens | {"requires": requires}


def edit(rng, parts):
    key = rng.choice([*parts, *["requires"] * 8, "y", "z", "z", "z"])
    if key != "requires":
        return parts | {key: draw(rng)[key]}
    old, new = parts[key], condition(rng, 0)
    options = [old[::-1], old[1:], [*old, new], [new, *old[1:]]]
    for form in ("({0}) or {1}", "{1} or ({0})", "N % M == 0 or ({0})"):
        options.append([form.format(each, new) for each in old])
    options.append([each.replace(*rng.sample("012", 2)) for each in old])
    return parts | {key: rng.choice(options)}


def load(folder, parts):
    """None for a spec with a mistake, such as a size that no input gives."""
    kind, is_dynamic = parts["kind"], parts["z"] == ["Q"]
    x = {"dtype": "int32", "shape": parts["x"], "values": parts["values"] or None}
    y = {"dtype": "int32", "shape": parts["y"], "broadcasts_to": parts["broadcasts_to"]}
    y |= {"optional": kind == "optional", "count": "L" if kind == "list" else None}
    z = {"dtype": "int32", "shape": parts["z"], "when": parts["when"]}
    attrs = {"flag": {"type": "bool"}, "k": {"type": "int", **parts["k"]}}
    attrs |= {"g": {"type": "int", **parts["g"]}} if parts["g"] else {}
    attrs |= {"L": {"type": "int", "minimum": 0}} if kind == "list" else {}
    spec = {
        "name": "Op",
        "inputs": {"x": x} if kind == "missing" else {"x": x, "y": y},
        "outputs": {"z": z | {"optional": bool(parts["when"])}},
        "attrs": attrs,
        "let": {"h": parts["h"]},
        "requires": parts["requires"],
        "dynamic": {"Q": {"maximum": parts["maximum"]}} if is_dynamic else {},
        "backends": {"only": {"kernel": "numpy:copy", "when": parts["backend"]}},
    }
    (folder / "Op.yaml").write_text(json.dumps(spec))
    try:
        return load_specs(folder)[0]
    except UserError:
        return None


def small_calls(rng, parts):
    ys = [np.zeros(shape, "int32") for shape in SHAPES]
    if parts["kind"] == "list":
        ys = [[], *([y] for y in ys), *([a, b] for a, b in product(ys[1:4], repeat=2))]
    ys = {"missing": [None], "optional": [None, None, *ys]}.get(parts["kind"], ys)
    for shape, y, k in product(X_SHAPES, ys, range(-1, 3)):
        inputs = {"x": np.full(shape, rng.randint(-1, 2), "int32")}
        inputs |= {} if y is None else {"y": y}
        attrs = {"flag": rng.random() < 0.5, "k": k}
        yield inputs, attrs | ({"g": rng.randint(0, 2)} if parts["g"] else {})


def promises(spec, inputs, attrs):
    """The output's shape, whether it exists and whether a kernel runs; None if refused."""
    signature = spec.signature
    try:
        entries, values = signature.in_spec_order(inputs, attrs)
        types = infer(signature, describe(entries), signature.check_attrs(values))
        check_values(signature, types.rules.value_bounds(), entries)
    except OpError:
        return None
    try:
        is_served = bool(types.rules.admits(spec.op.backends["only"].when))
    except OpError:
        is_served = False
    exists = types.rules.exists(signature.outputs[0]) is not False
    return types.outputs[0].shape, exists, is_served


def keeps(had, has):
    if has is None or has[1] < had[1] or has[2] < had[2]:
        return False
    if had[0] is None or has[0] is None:
        return had[0] is None
    sizes = zip(had[0], has[0], strict=False)
    return len(had[0]) == len(has[0]) and all(a in (None, b) for a, b in sizes)


def count_sound_verdicts(folder, seeds):
    verdicts = 0
    for seed in seeds:
        rng, old, accepted = Random(seed), None, None
        while not accepted:
            if old := load(folder, parts := draw(rng, 0.5)):
                calls = ((c, promises(old, *c)) for c in small_calls(rng, parts))
                accepted = [(call, had) for call, had in calls if had]
        for _ in range(12):
            edited = edit(rng, edit(rng, parts) if rng.random() < 0.2 else parts)
            if edited == parts or not (new := load(folder, edited)):
                continue
            changes = compare_libraries([old], [new], Config(folder), {})
            if all(change.severity == "compatible" for change in changes):
                verdicts += 1
                for call, had in accepted:
                    assert keeps(had, promises(new, *call)), (seed, parts, edited, call)
    return verdicts


def test_a_compatible_edit_keeps_every_small_call(tmp_path, monkeypatch):
    # Drawn calls only explain a break, and would take most of the time.
    monkeypatch.setattr(counterexamples, "boundary_calls", lambda *_, **__: iter(()))
    assert count_sound_verdicts(tmp_path, range(15)) > 40
