import sys

import pytest

from opwright.spec.loader import load_specs


def run_import(workspace, *options, out="specs"):
    return workspace.run("import", "onnx", "--out", out, *options)


def imported(workspace, name, opset, *options):
    run = run_import(workspace, "--only", name, "--opset", opset, *options, out=name)
    assert run.status == 0, run.output
    return load_specs(workspace.root / name)[0].op, run.output


@pytest.mark.parametrize(("opset", "since", "axis"), [(12, 11, 1), (14, 13, -1)])
def test_an_opset_takes_the_newest_schema_up_to_it(workspace, opset, since, axis):
    op, _ = imported(workspace, "Softmax", opset)
    assert (op.metadata["domain"], op.metadata["since_version"]) == ("ai.onnx", since)
    assert op.attrs["axis"].default == axis
    assert op.summary and "\n" not in op.summary
    assert op.description and op.inputs["input"].doc and op.attrs["axis"].doc


def test_optional_arguments_and_attrs(workspace):
    op, _ = imported(workspace, "Conv", 11)
    assert [arg.optional for arg in op.inputs.values()] == [False, False, True]
    assert op.attrs["T"].choices == ["float16", "float32", "float64"]
    assert list(op.attrs)[1:4] == ["auto_pad", "dilations", "group"]
    assert op.attrs["auto_pad"].default == "NOTSET"
    assert (op.attrs["pads"].type, op.attrs["pads"].optional) == ("list(int)", True)


def test_floats_are_short(workspace):
    op, _ = imported(workspace, "BatchNormalization", 9)
    assert (op.attrs["epsilon"].default, op.attrs["momentum"].default) == (1e-5, 0.9)
    assert "mean" in op.inputs and op.outputs["mean"].optional


def test_variadic_arguments(workspace):
    op, _ = imported(workspace, "Concat", 13)
    assert (op.inputs["inputs"].count, op.attrs["N"].minimum) == ("N", 1)
    assert op.attrs["axis"].is_required
    op, output = imported(workspace, "Split", 1)
    assert "split" in op.inputs and "split" in op.attrs
    assert op.outputs["outputs..."].count == "output_count"
    assert op.attrs["output_count"].optional
    assert "attr-added warning: Split: no input gives the length of outputs" in output


def test_split_follows_its_own_num_outputs(workspace):
    op, _ = imported(workspace, "Split", 18)
    assert op.outputs["outputs"].count == "num_outputs"
    assert op.attrs["num_outputs"].optional and "output_count" not in op.attrs


def test_lists_of_several_dtypes_are_independent(workspace):
    op, output = imported(workspace, "Loop", 16)
    given, returned = op.inputs["v_initial"], op.outputs["v_final_and_scan_outputs"]
    assert given.dtype in op.inferred and returned.dtype not in op.inferred
    assert op.is_list(given) and op.is_list(returned)
    assert "optional(seq(float32))" in op.attrs[given.dtype].choices
    assert op.attrs["body"].type == "func"
    assert "Loop: attr body is a GRAPH; the nearest is func" in output


def test_constraints_that_only_outputs_use(workspace):
    op, _ = imported(workspace, "Less", 13)
    assert op.outputs["C"].dtype == "bool"
    assert op.outputs["C"].metadata["constraint"]["name"] == "T1"
    op, output = imported(workspace, "Cast", 19)
    assert op.attrs["T2"].optional and "float8_e4m3fn" in op.attrs["T2"].choices
    assert "so the optional attr T2 stands for it" in output


def test_another_domain(workspace):
    op, _ = imported(workspace, "ZipMap", 1, "--domain", "ai.onnx.ml")
    assert "seq(map(string, float32))" in op.attrs["T"].choices


def test_odd_names_and_deprecations_reach_the_package(workspace):
    only = ("--only", "Split", "--only", "If", "--only", "Upsample")
    run_import(workspace, "--opset", 10, *only)
    ops = workspace.library()
    assert ops.raw_ops.If is ops.if_
    with (
        pytest.warns(DeprecationWarning, match="Upsample is deprecated.*version 10"),
        pytest.raises(Exception, match="kernel"),
    ):
        ops.upsample([1.0], [2.0])


def test_diff_between_opsets_12_and_13(workspace):
    for opset in ("12", "13"):
        only = ("--only", "Softmax", "--only", "ReduceSum")
        run_import(workspace, "--opset", opset, *only, out=opset)
    run = workspace.run("diff", "12", "13")
    assert run.status == 1
    assert [line.split(": ", 1)[1] for line in run.lines if " breaking: " in line] == [
        "attr-became-input breaking: ReduceSum: attr axes became an input",
        "default-changed breaking: Softmax: the default of attr axis changed from 1 to -1",
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--opset", 0), "of ai.onnx, not 0"),
        (("--opset", 999), "of ai.onnx, not 999"),
        (
            ("--domain", "ai.onx.ml"),
            "no domain 'ai.onx.ml'; did you mean 'ai.onnx.ml'?",
        ),
        (("--opset", 1, "--only", "Gelu"), "--only 'Gelu' matches no op"),
    ],
)
def test_bad_options(workspace, options, message):
    run = run_import(workspace, *options)
    assert run.status == 1
    assert message in run.output
    assert not (workspace.root / "specs").exists()


def test_without_onnx(workspace, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    monkeypatch.delitem(sys.modules, "opwright.importers.onnx", raising=False)
    run = run_import(workspace)
    assert run.status == 1
    assert "pip install 'opwright[onnx]'" in run.output
