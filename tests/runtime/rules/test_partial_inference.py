"""For drawn rules, what is inferred from less never contradicts a concrete call."""

import json
import random

import numpy as np
import pytest

from opwright_runtime import TensorInfo, errors
from opwright_runtime.shapes import compatible
from tests.runtime.rules.specs import infer, signature

# I is an integer, S a shape and P a condition.
GRAMMAR = {
    "I": (
        ["0", "1", "2", "-1", "N", "D", "a", "x.rank", "s.value", "len(B)"],
        [
            *("(I + I)", "(I - I)", "(I * I)", "(I // I)", "(I % I)", "S[I]"),
            *("max(I, I)", "min(S)", "sum(S)", "prod(S)", "len(S)", "ceil_div(I, I)"),
            *("(I if P else I)", "same(I, I)", "normalize_axis(I, I)", "(I + P)"),
            "(0 if o is None else o.rank)",
        ],
    ),
    "S": (
        ["B", "x.shape", "y.shape", "v.value", "v.flat", "()"],
        [
            *("(I, I)", "(S + S)", "S[I:]", "S[:I]", "((I,) * I)", "(S if P else S)"),
            *("broadcast(S, S)", "remove(S, I)", "remove(S, S)", "same(S, S)"),
            *("range(I)", "[n * I for n in S]", "[n for n in S if n > I]", "(*S, I)"),
            *("[p + q for p, q in zip(S, S)]", "[i * n for i, n in enumerate(S)]"),
        ],
    ),
    "P": (
        ["(N > 1)", "(D == 1)", "(o is None)"],
        [
            *("(I < I)", "(I == I)", "(S == S)", "(S != S)", "(I in S)", "(not P)"),
            *("(P and P)", "(P or P)", "all(n > I for n in S)", "any(S)"),
        ],
    ),
}
PATTERNS = ["[B..., N, 2*D]", "[N, B..., D + 1]", "[D, N, B...]", "[B..., N, N*D]"]
OTHERS = ["[...]", "[_...]", "[B...]", "[..., N]", "[_..., D]"]


def expression(rng, kind, depth=3):
    form = rng.choice(GRAMMAR[kind][depth > 0 and rng.random() < 0.75])
    return "".join(expression(rng, c, depth - 1) if c in GRAMMAR else c for c in form)


def shape_rule(rng):
    def quoted(kind):
        return json.dumps(expression(rng, kind))

    form = rng.randrange(4)
    if form == 0:
        cases = f"true: {shape_rule(rng)}, false: {shape_rule(rng)}"
        return f"{{by: {quoted('P')}, cases: {{{cases}}}}}"
    return [quoted("S"), f"[B..., {quoted('I')}]", f"[..., {quoted('I')}, D]"][form - 1]


def draw_signature(rng):
    other = rng.choice(OTHERS)
    if rng.random() < 0.3:
        by = json.dumps(expression(rng, "P", 1))
        other = f"{{by: {by}, cases: {{true: {other}, false: {rng.choice(OTHERS)}}}}}"
    return signature(f"""
        inputs:
          x: {{dtype: bool, shape: {rng.choice(PATTERNS)}}}
          y: {{dtype: bool, shape: {other}}}
          s: {{dtype: int64, shape: []}}
          v: {{dtype: int64, shape: [_]}}
          o: {{dtype: bool, optional: true, broadcasts_to: [B..., N]}}
        attrs: {{a: {{type: int, axis_of: x}}}}
        requires: {json.dumps([expression(rng, "P", 2)] * rng.randrange(2))}
        outputs: {{z: {{dtype: bool, shape: {shape_rule(rng)}}}}}
    """)


def draw_inputs(rng):
    def sizes(least, most):
        return tuple(
            rng.choice([0, 1, 1, 2, 2, 4]) for _ in range(rng.randint(least, most))
        )

    x = sizes(2, 4)
    inputs = {
        "x": np.zeros(x, bool),
        "y": np.zeros(rng.choice([x[:-2], x[1:-1], x[2:], x[:-1], sizes(0, 2)]), bool),
        "s": np.array(rng.randint(-1, 2)),
        "v": np.array(rng.sample(range(3), rng.randrange(3)), "int64"),
    }
    return inputs | ({"o": np.zeros(sizes(0, 1), bool)} if rng.random() < 0.3 else {})


def hide(rng, array):
    shape = tuple(None if rng.random() < 0.4 else size for size in array.shape)
    name = str(array.dtype)
    options = [TensorInfo(name, array.shape), TensorInfo(name, shape), TensorInfo()]
    return rng.choice([TensorInfo.of(array), *options])


@pytest.mark.parametrize("seed", range(4))
def test_partial_inference_agrees_with_the_call(seed):
    rng, compared, informative = random.Random(seed), 0, 0
    for _ in range(150):
        try:
            rules = draw_signature(rng)
        except AssertionError as refusal:
            assert "for every call" in str(refusal)
            continue
        for _ in range(12):
            arrays, axis = draw_inputs(rng), rng.randint(-2, 1)
            whole = {name: TensorInfo.of(array) for name, array in arrays.items()}
            try:
                (concrete,) = infer(rules, whole, a=axis)
            except errors.InvalidArgumentError:
                continue
            for _ in range(6):
                hidden = {name: hide(rng, array) for name, array in arrays.items()}
                (partial,) = infer(rules, hidden, a=axis)
                assert compatible(partial, concrete), (rules.rules, hidden, whole)
                compared += 1
                informative += any(size is not None for size in partial or ())
    assert compared > 500 and informative > 100
