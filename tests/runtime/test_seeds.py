"""Where the kernel of a `random` op gets its seed."""

import numpy as np
import pytest

import opwright_tf as bundled
from opwright_runtime import Graph, Session, errors, vjp
from opwright_runtime.graph import Constant, passes
from tests.workspace import Workspace

SPECS = {
    "Seed": """
        inputs: {x: {dtype: float32}}
        outputs: {seed: {dtype: int64, shape: []}}
        random: true
        kernel: seeded_kernels:seed
    """,
    "Nested": "extends: Seed\nkernel: seeded_kernels:nested",
    "Dropout": """
        inputs: {x: {dtype: float32}}
        outputs: {y: {dtype: float32, shape: x.shape}}
        random: true
        kernel: seeded_kernels:dropout
        gradient: {x: lib.dropout(grad(y))}
    """,
    "HasSeed": """
        outputs: {has: {dtype: bool, shape: []}}
        stateful: true
        kernel: seeded_kernels:has_seed
    """,
}
KERNELS = """
import numpy as np

seed = lambda context, x: np.int64(context.seed)
nested = lambda context, x: __import__("seeded_ops").seed(x)
has_seed = lambda context: np.bool_(context.seed is not None)

def dropout(context, x):
    return x * (np.random.default_rng(context.seed).random(x.shape) < 0.5)
"""


@pytest.fixture(scope="module")
def ops(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("seeds")) as workspace:
        for name, text in SPECS.items():
            spec = workspace.write(f"specs/{name}.yaml", text)
            spec.write_text(f"name: {name}\n{spec.read_text()}")
        workspace.write("seeded_kernels.py", KERNELS)
        yield workspace.library("seeded_ops")


def test_rng_is_a_seed_a_generator_or_fresh(ops):
    assert [ops.seed(0, rng=n).item() for n in range(8)] == [*range(8)]
    assert ops.seed(0, rng=2**70) == ops.seed(0, rng=2**70) >= 0
    ours, twin = np.random.default_rng(1), np.random.default_rng(1)
    seeds = [ops.seed(0, rng=ours).item() for _ in range(8)]
    assert seeds == [twin.integers(2**63) for _ in range(8)]
    assert len({ops.seed(0).item() for _ in range(8)}) == 8


@pytest.mark.parametrize("rng", [-1, 1.5, True, "1"])
def test_any_other_rng_is_refused(ops, rng):
    with pytest.raises(errors.InvalidArgumentError, match="Seed: rng must be an int"):
        ops.seed(0, rng=rng)


def test_no_other_call_gets_the_seed(ops):
    assert ops.nested(0, rng=5) != 5 and not ops.has_seed()
    with pytest.raises(errors.InvalidArgumentError):
        ops.seed("text", rng=5)
    assert ops.seed(0) != 5


def test_nodes_draw_anew_and_are_neither_merged_nor_folded(ops):
    graph = Graph()
    x = Constant(graph, np.float32(0))
    total = bundled.Pack(graph, [ops.Seed(graph, x), ops.Seed(graph, x)])
    passes.merge_common_subexpressions(graph, [total])
    passes.fold_constants(graph, [total])
    session = Session(graph)
    assert len({*session.run([total])[0], *session.run([total])[0]}) == 4


def test_a_formula_gets_the_forward_seed(ops):
    x = np.ones(64, "float32")
    found = vjp(ops.dropout, {"x": x}, {"y": x}, rng=7)
    assert found["x"].tolist() == ops.dropout(x, rng=7).tolist()
    with pytest.raises(errors.InvalidArgumentError, match="pass its rng="):
        vjp(ops.dropout, {"x": x}, {"y": x})


def test_bundled_ops_follow_rng_unless_they_have_seeds():
    def draw(rng, **seeds):
        return bundled.random_uniform([4], dtype="float32", rng=rng, **seeds).tolist()

    assert draw(1) == draw(1) != draw(2)
    assert draw(1, seed=3) != draw(1, seed=3)
