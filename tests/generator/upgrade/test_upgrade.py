"""`opwright upgrade` rewrites outdated links, and nothing else."""

import codecs
import os

import numpy as np
import pytest

from opwright_runtime import TensorInfo, errors, infer

OLD, NEW = (
    "opwright_runtime.kernels.filling:tile",
    "opwright_kernels.arrays.filling:tile",
)
GONE = "opwright_runtime.kernels.shapes.filling:tile"
REPEAT = f"""\
name: Repeat
inputs: {{x: {{dtype: T}}, times: {{dtype: int16}}}}
outputs: {{y: {{dtype: T}}}}
attrs: {{T: {{type: dtype}}}}
shape_function: {GONE}
kernel: {OLD}
"""


def upgrade(workspace):
    run = workspace.run("upgrade")
    assert run.status == 0, run.output
    return run


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("bom", "encoding"),
    [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le")],
)
def test_only_the_links_change(workspace, line_end, bom, encoding):
    def content(link):
        lines = [
            f"metadata: {{é: 𝑥, first: &link {link}}}  # was {OLD}",
            f"description: Like {OLD}, but ours.",
            "",
            "kernel:\t*link",
            "backends:",
            f"  a: {{kernel: '{link}'}}",
            f'  b: {{kernel: "{link}"}}',
            "  c:",
            f"    kernel: >-  # {OLD}",
            f"      {link}",
        ]
        return bom + line_end.join(lines).encode(encoding)

    spec = workspace.write("specs/_base.YML", content(OLD))
    assert upgrade(workspace).lines == [
        f"specs/_base.YML: {OLD} -> {NEW}",
        "now run `opwright generate`",
    ]
    assert spec.read_bytes() == content(NEW)


def test_a_link_with_escapes(workspace):
    escaped = OLD.replace(":", r"\x3a")
    spec = workspace.write("specs/A.yaml", f'kernel: "{escaped}"  # why\n')
    upgrade(workspace)
    assert spec.read_text() == f'kernel: "{NEW}"  # why\n'


def test_a_second_run_changes_nothing(workspace):
    workspace.write("specs/Repeat.yaml", REPEAT)
    workspace.write("specs/Own.yaml", "shape_function: shapes.filling:tile")
    assert "Own.yaml" not in upgrade(workspace).output
    before = workspace.snapshot(".")
    assert upgrade(workspace).lines == ["the specs are up to date"]
    assert workspace.snapshot(".") == before


def test_a_symbolic_link_stays_one(workspace):
    real = workspace.write("shared/A.yaml", f"kernel: {OLD}")
    (workspace.root / "specs").mkdir()
    (workspace.root / "specs/A.yaml").symlink_to(real)
    upgrade(workspace)
    assert (workspace.root / "specs/A.yaml").is_symlink()
    assert real.read_text() == f"kernel: {NEW}"


@pytest.mark.parametrize(
    ("path", "content", "message"),
    [
        ("specs/Z.yaml", "name: [", "specs/Z.yaml:2:1: syntax"),
        ("ops_bundled_shapes.py", "mine = 1", "ops_bundled_shapes.py:1:1: in-the-way"),
    ],
)
def test_a_refusal_changes_nothing(workspace, path, content, message):
    workspace.write("specs/Repeat.yaml", REPEAT)
    workspace.write(path, content)
    before = workspace.snapshot(".")
    run = workspace.run("upgrade")
    assert (run.status, workspace.snapshot(".")) == (1, before)
    assert message in run.output


def test_a_failed_write_changes_nothing(workspace, monkeypatch):
    def replace(source, target, real=os.replace):
        if str(target).endswith("B.yaml") and not failures:
            failures.append(target)
            raise OSError(28, "No space left on device", str(target))
        real(source, target)

    for name in "AB":
        workspace.write(f"specs/{name}.yaml", REPEAT)
    before, failures = workspace.snapshot("."), []
    monkeypatch.setattr(os, "replace", replace)
    assert "No space left" in workspace.run("upgrade").output
    assert workspace.snapshot(".") == before


@pytest.mark.parametrize("folder", ["ops_kernels", "src/mine"])
def test_shape_functions_join_the_kernels_and_edits_are_kept(workspace, folder):
    workspace.write(f"{folder}/__init__.py", "")
    workspace.write("specs/A.yaml", f"kernel: mine.a:b\nshape_function: {GONE}")
    upgrade(workspace)
    module = workspace.root / folder / "bundled_shapes.py"
    edited = module.read_text() + "# mine\n"
    module.write_text(edited)
    workspace.write("specs/B.yaml", f"shape_function: {GONE}")
    workspace.write("specs/C.yaml", f"shape_function: {GONE.replace('tile', 'fill')}")
    upgrade(workspace)
    assert module.read_text().startswith(edited + "\n\ndef fill(")
    assert module.read_text().count("def tile(") == 1


def test_a_written_function_serves_other_names_and_dtypes(workspace):
    workspace.write("specs/Repeat.yaml", REPEAT)
    assert "ship it with your kernels" in upgrade(workspace).output
    ops = workspace.library()
    inputs = {"x": TensorInfo("float32", (None, 3)), "times": np.int16([2, 4])}
    assert infer(ops.repeat, inputs) == {"y": TensorInfo("float32", (None, 12))}
    assert ops.repeat([1, 2], [2]).tolist() == [1, 2, 1, 2]
    with pytest.raises(errors.InvalidArgumentError, match="Repeat: .*not be negative"):
        ops.repeat([1, 2], [-1])


def written_function(workspace, link):
    workspace.write("specs/A.yaml", f"shape_function: opwright_runtime.kernels.{link}")
    upgrade(workspace)
    namespace = {}
    exec((workspace.root / "ops_bundled_shapes.py").read_text(), namespace)
    return namespace[link.partition(":")[2]]


def test_a_written_function_reads_no_value_that_it_does_not_need(workspace):
    conv2d = written_function(workspace, "shapes.convolution:conv2d")
    x, w = (TensorInfo.of(np.ones((2, 2, 2, 2), "int8")) for _ in range(2))
    assert conv2d(x, w, strides=(1,) * 4, padding="VALID") == [(2, 1, 1, 2)]
    assert not x.value_was_read


def test_a_queues_function_takes_either_kind_of_handle(workspace):
    enqueue = written_function(workspace, "shapes.queues:enqueue")
    components = [TensorInfo("int32", ())]
    for handle in (TensorInfo("resource", ()), TensorInfo("string", (2,))):
        assert enqueue(handle, components, timeout_ms=-1) == []
        with pytest.raises(errors.InvalidArgumentError, match="timeout_ms must be"):
            enqueue(handle, components, timeout_ms=-2)
