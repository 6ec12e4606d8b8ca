import pytest

from opwright_runtime import errors
from opwright_runtime.patterns import PatternMatch


@pytest.mark.parametrize(
    ("inputs", "output", "expected"),
    [
        ([(["N", "C"], (None, 3)), (["N"], (2,))], ["C", "N", 1, "_"], (3, 2, 1, None)),
        ([(["N"], None)], ["N", "k"], (None, 4)),
        ([(["...", "C"], (5, 1, 3)), (["..."], (2,))], ["...", "C"], (5, 2, 3)),
        (
            [(["..."], (None, 1, None)), (["..."], (3, None, 1))],
            ["..."],
            (3, None, None),
        ),
        ([(["..."], (2,)), (["..."], None)], ["..."], None),
        ([], ["...", 2], None),
    ],
)
def test_an_output_takes_what_the_inputs_say(inputs, output, expected):
    match = PatternMatch({"k": 4})
    for pattern, shape in inputs:
        match.match("x", pattern, shape)
    assert match.shape_of(output) == expected


@pytest.mark.parametrize(
    ("pattern", "shape", "message"),
    [
        ([], (1,), "x must have shape [], got [1]"),
        (["...", "_"], (), "x must have shape [..., _], got []"),
        ([2, "_"], (3, None), "x must have shape [2, _], got [3, ?]"),
        (
            ["N", "N"],
            (1, 2),
            "x must have shape [N, N] with N = 1 (from x), got [1, 2]",
        ),
        (["k"], (3,), "x must have shape [k] with k = 4 (from attr k), got [3]"),
    ],
)
def test_a_mismatch_says_what_was_wanted(pattern, shape, message):
    with pytest.raises(errors.InvalidArgumentError) as caught:
        PatternMatch({"k": 4}).match("x", pattern, shape)
    assert str(caught.value) == message
