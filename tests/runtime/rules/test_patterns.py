import pytest

from opwright_runtime import errors
from tests.runtime.rules.specs import infer, signature


def run(patterns, output, shapes, more=""):
    inputs = (
        f"{n}: {{dtype: bool, shape: {p}}}"
        for n, p in zip("xy", patterns, strict=False)
    )
    rules = signature(
        f"inputs: {{{', '.join(inputs)}}}\n"
        f"outputs: {{z: {{dtype: bool, shape: {output}}}}}\n"
        "attrs: {k: {type: int, default: 4}, size: {type: list(int), default: [7, 8]}}\n"
        + more
    )
    return infer(rules, dict(zip("xy", shapes, strict=False)))[0]


@pytest.mark.parametrize(
    ("patterns", "shapes", "output", "expected"),
    [
        (["[N, C]", "[N]"], [(None, 3), (2,)], "[C, N, 1, _]", (3, 2, 1, None)),
        (["[N]"], [None], "[N, k]", (None, 4)),
        (["[..., C]", "[...]"], [(5, 1, 3), (2,)], "[..., C]", (5, 2, 3)),
        (["[...]", "[...]"], [(None, 1, None), (3, None, 1)], "[...]", (3, None, None)),
        (["[...]", "[...]"], [(2,), None], "[...]", None),
        (["[]"], [()], "[..., 2]", None),
        # A bare name is a size, whatever else has the name.
        (["[x, len, in, size]"], [(1, 2, 3, 5)], "[size, in, len, x]", (5, 3, 2, 1)),
        (["[N, S..., C]"], [(1, 2, 3, 4)], "[S..., C, S...]", (2, 3, 4, 2, 3)),
        (["[N, S..., C]"], [(1, 4)], "[S...]", ()),
        (["[B...]", "[B..., 1]"], [(2, None), (None, 3, 1)], "[B...]", (2, 3)),
        (["[_..., C]"], [(1, 2, 3)], "[C, size...]", (3, 7, 8)),
        (["[2*D]"], [(8,)], "[D]", (4,)),
        (["[2*D]"], [(None,)], "[D]", (None,)),
        (["[K + 1]"], [(1,)], "[K]", (0,)),
        (["[10 - K - K]"], [(4,)], "[K]", (3,)),
        (["[A + B]", "[k*B]"], [(9,), (8,)], "[A, B]", (7, 2)),
        (["[H*D, H]"], [(6, 2)], "[D]", (3,)),
        (["[H*D, H]"], [(0, 0)], "[D, H*D]", (None, 0)),
        (["[D*D, D]"], [(9, 3)], "[D]", (3,)),
        (["[N]", '"x.shape + (1,)"'], [(2,), (2, 1)], '"y.shape[::-1]"', (1, 2)),
        (
            ["{by: N > 1, cases: {true: [C], false: []}}", "[N]"],
            [(5,), (2,)],
            "[C]",
            (5,),
        ),
        (
            ["[N]"],
            [(None,)],
            "{by: N > 1, cases: {true: [N, 2], False: [1, 2]}}",
            (None, 2),
        ),
        (["[_...]"], [(7, 7)], "{by: x.rank, cases: {1: [1], 2: [2]}}", (2,)),
    ],
)
def test_an_output_takes_what_the_inputs_say(patterns, shapes, output, expected):
    assert run(patterns, output, shapes) == expected


def test_a_let_stands_in_a_pattern():
    lets = "let: {W: 2*D, halves: '(D, D)'}"
    assert run(["[W]"], "[halves..., W]", [(6,)], lets) == (3, 3, 6)


@pytest.mark.parametrize(
    ("pattern", "shape", "message"),
    [
        ("[]", (1,), "x must have shape [], got [1]"),
        ("[..., _]", (), "x must have shape [..., _], got []"),
        ("[2, _]", (3, None), "x must have shape [2, _], got [3, ?]"),
        ("[N, N]", (1, 2), "x must have shape [N, N] with N = 1 (from x), got [1, 2]"),
        ("[k]", (3,), "x must have shape [k] with k = 4 (from attr k), got [3]"),
        ("[N, S..., C]", (1,), "x must have shape [N, S..., C], got [1]"),
        ("[size...]", (7,), "x must have shape [size...] with size = [7, 8], got [7]"),
        ("[2*D]", (7,), "x must have shape [2*D], got [7]"),
        ("[K + 1]", (0,), "x must have shape [K + 1], got [0]"),
        (
            "[H*D, H]",
            (1, 0),
            "x must have shape [H*D, H] with H = 0 (from x), got [1, 0]",
        ),
        (
            "[D*D, D]",
            (8, 3),
            "x must have shape [D*D, D] with D = 3 (from x), got [8, 3]",
        ),
        (
            "[k // N, N]",
            (1, 0),
            "division by zero, in k // N, with k = 4 and N = 0 (from x)",
        ),
        (
            "{by: x.rank, cases: {1: [_], 2: [_, _]}}",
            (),
            "x.rank must be 1 or 2, got 0",
        ),
    ],
)
def test_a_mismatch_says_what_was_wanted(pattern, shape, message):
    with pytest.raises(errors.InvalidArgumentError) as caught:
        run([pattern], "[]", [shape])
    assert str(caught.value) == message


def test_a_size_is_never_negative():
    with pytest.raises(
        errors.InvalidArgumentError, match=r"N - k must give sizes of 0"
    ):
        run(["[N]"], "[N - k]", [(3,)])
