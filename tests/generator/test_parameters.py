"""How a generated op is called: positions, old keywords and deprecated attrs."""

import inspect
import pickle
import warnings

import numpy as np
import pytest

from opwright_runtime import Graph, Session, errors
from tests.workspace import Workspace

SPEC = """\
name: Clip
inputs:
  x: {dtype: float32, shape: [B..., 2*D], values: {maximum: 100}}
  mask: {dtype: bool, optional: true, broadcasts_to: x.shape}
  extra: {dtype: float32, optional: true, mutable: true}
outputs:
  y: {dtype: float32, shape: {by: flat, cases: {true: [K], false: x.shape}}}
attrs:
  low: {type: float, default: 0, exclusive_maximum: 0.25, aliases: [floor]}
  high: {type: number, aliases: [ceiling]}
  step: {type: int, default: 1, exclusive_minimum: 0, maximum: 2}
  flat: {type: bool, default: false, deprecated: Reshape it yourself.}
  axes: {type: list(int), default: [0], length: 1, axis_of: x}
let: {span: high - low}
requires: [{that: span > 0 or step * 2 > 3, else: "a | b * c <i>"}]
dynamic: {K: {maximum: prod(x.shape)}}
positional: [x, low, high, step, mask]
kernel: clip_kernels:clip
examples:
  - inputs: {x: [-1, 5], extra: [1]}
    attrs: {high: 2}
    outputs: {y: [0, 2], extra: [2]}
  - {inputs: {x: [1, 2, 3]}, attrs: {high: 2}, raises: InvalidArgumentError}
  - {inputs: {x: [1, 2]}, attrs: {high: 2, step: 0}, raises: InvalidArgumentError}
"""
KERNEL = """
def clip(x, mask, extra, *, low, high, step, flat, axes):
    if extra is not None:
        extra += 1
    y = x.clip(low, high) * step
    return y.ravel() if flat else y
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("parameters")) as workspace:
        workspace.write("specs/Clip.yaml", SPEC)
        workspace.write("clip_kernels.py", KERNEL)
        yield workspace


@pytest.fixture(scope="module")
def ops(project):
    return project.library("clip_ops")


def test_the_order_and_the_defaults(ops):
    parameters = inspect.signature(ops.clip).parameters.values()
    shown = [p.name + "=" * (p.default is not p.empty) for p in parameters]
    assert shown == [
        "x",
        "low",
        "high",
        "step=",
        "mask=",
        "extra=",
        "flat=",
        "axes=",
        "attrs=",
    ]
    assert [p.kind is p.KEYWORD_ONLY for p in parameters] == [False] * 5 + [True] * 4
    assert ops.clip([-3, 9], -1, 4).tolist() == [-1, 4]


def test_a_position_beats_attrs(ops):
    attrs = ops.Clip.Attrs(low=-2, step=2)
    assert ops.clip([-3, 9], -1, 4, attrs=attrs).tolist() == [-2, 8]
    assert ops.clip([-3, 9], high=4, attrs=attrs).tolist() == [-4, 8]


def test_a_node_takes_the_same_positions(ops):
    graph = Graph()
    assert Session(graph).run([ops.Clip(graph, [-3, 9], -1, 4)])[0].tolist() == [-1, 4]
    assert ops.Clip(graph, high=1).x is None
    with pytest.raises(errors.InvalidArgumentError, match="'high' is required"):
        ops.Clip(graph, [1, 2])


@pytest.mark.parametrize(
    ("use", "expected", "message"),
    [
        (
            lambda ops: ops.clip([-3, 9], -1, ceiling=4)[1],
            4,
            "ceiling is deprecated. Use high.",
        ),
        (lambda ops: ops.Clip.Attrs(floor=-1).low, -1, "floor is"),
        (
            lambda ops: ops.Clip.Attrs().Floor(-1).low,
            -1,
            "Floor is deprecated. Use Low.",
        ),
        (lambda ops: ops.Clip.Attrs(low=-1).floor, -1, "floor is"),
        (lambda ops: ops.Clip(Graph(), ceiling=3).high, 3, "ceiling is"),
        (lambda ops: ops.Clip(Graph(), high=3).ceiling, 3, "ceiling is"),
        (lambda ops: setattr(ops.Clip(Graph(), high=3), "floor", -1), None, "floor is"),
        (lambda ops: Graph().add(ops.Clip, {}, {"ceiling": 3}).high, 3, "ceiling is"),
        (
            lambda ops: ops.clip([[1, 2]], 0, 4, flat=True).shape,
            (2,),
            "Reshape it yourself",
        ),
        (lambda ops: ops.Clip.Attrs(flat=False).flat, False, "flat is deprecated"),
        (lambda ops: ops.Clip.Attrs().Flat(True).flat, True, "flat is deprecated"),
        (lambda ops: setattr(ops.Clip(Graph(), high=3), "flat", True), None, "flat is"),
    ],
)
def test_what_is_old_works_and_warns_its_caller(ops, use, expected, message):
    with pytest.warns(DeprecationWarning, match=message) as caught:
        assert use(ops) == expected
    assert [warning.filename for warning in caught] == [__file__]


def test_what_is_current_never_warns(ops):
    with warnings.catch_warnings(action="error"):
        attrs = pickle.loads(pickle.dumps(ops.Clip.Attrs().Low(-1)))
        ops.clip([1, 2], high=3, attrs=attrs)
        assert ops.Clip(Graph(), high=3, attrs=attrs).graph.copy() and "low=-1" in repr(
            attrs
        )


def test_both_names_are_one_too_many(ops):
    with pytest.raises(
        errors.InvalidArgumentError, match="floor is an old name of low"
    ):
        ops.clip([1, 2], 0, 3, floor=0)


def test_a_pickle_from_before_the_rename(ops):
    restore, (cls, _) = ops.Clip.Attrs().__reduce__()
    assert restore(cls, {"floor": -5.0}).low == -5


@pytest.mark.slow
def test_the_code_is_typed_and_passes_its_tests(project, ops):
    for command in (
        ["mypy", "--strict", "generated"],
        ["pytest", "-q", "generated/tests"],
    ):
        run = project.spawn(*command)
        assert run.status == 0, run.output


def test_the_page_and_the_docstring_show_the_rules(project, ops):
    page = (project.root / "generated/docs/Clip.md").read_text()
    for words in (
        "`[K]` if `flat`",
        "broadcasts to `x.shape`",
        "Each element must be at most 100.",
        "It is changed in place",
        "Takes more than 0 and at most 2.",
        "1 item; axes of `x`",
        "at most `prod(x.shape)`",
        "`span > 0 or step * 2 > 3`",
        "old name, `floor`",
        "Deprecated. Reshape it yourself.",
    ):
        assert words in page and words in " ".join(ops.clip.__doc__.split())
    assert r"A \| b \* c &lt;i&gt;." in page and "extra = np.array([1.0]" in page
    assert np.array_equal(ops.clip([1, 2], 0, 3, 1, [True]), [1, 2])
