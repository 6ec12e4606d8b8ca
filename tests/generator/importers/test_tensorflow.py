import pytest
from google.protobuf import text_format

import opwright_graphdef as graphdef
import opwright_models as models
from opwright.spec.loader import load_specs
from opwright_runtime import errors
from tests.generator.importers.rebuilding import everything, rebuild, signature

OPS = r"""
op {
  name: "Blend"
  input_arg { name: "parts" type_attr: "T" number_attr: "N" description: "To mix." }
  input_arg { name: "which" type: DT_INT32 }
  output_arg { name: "mix" type_attr: "T" }
  attr { name: "N" type: "int" has_minimum: true }
  attr {
    name: "T" type: "type"
    allowed_values { list { type: [DT_HALF, DT_QINT8, DT_FLOAT] } }
  }
  attr { name: "epsilon" type: "float" default_value { f: 9.999999747e-05 } }
  attr { name: "mode" type: "string" allowed_values { list { s: ["on", "1e3"] } } }
  summary: "Mixes tensors."
  description: "Picks by `which`.\n\nThen mixes."
  is_commutative: true
}
op {
  name: "Namespace>Everything"
  input_arg { name: "state" type: DT_STRING is_ref: true }
  input_arg {
    name: "handle" type: DT_RESOURCE
    handle_data { dtype: DT_FLOAT shape { dim { size: 2 } } }
  }
  output_arg {
    name: "values" type_list_attr: "types"
    experimental_full_type { type_id: TFT_DATASET args { type_id: TFT_VAR s: "types" } }
  }
  attr {
    name: "types" type: "list(type)" has_minimum: true minimum: 1
    allowed_values { list { type: [DT_INT64, DT_BOOL, DT_INT64] } }
  }
  attr { name: "limit" type: "float" default_value { f: -inf } }
  attr { name: "gap" type: "float" default_value { f: nan } }
  attr { name: "flag" type: "bool" default_value { b: false } }
  attr { name: "zero" type: "int" default_value { i: 0 } minimum: 3 }
  attr { name: "raw" type: "string" default_value { s: "\377\000" } }
  attr { name: "none" type: "list(int)" default_value { list {} } }
  attr { name: "any" type: "shape" default_value { shape { unknown_rank: true } } }
  attr { name: "rows" type: "shape" default_value { shape { dim { size: -1 } } } }
  attr { name: "body" type: "func" default_value { func { name: "f" } } }
  attr {
    name: "tensors" type: "list(tensor)"
    default_value { list {
      tensor { dtype: DT_FLOAT tensor_shape { dim { size: 2 } } float_val: 0.1 }
      tensor { dtype: DT_HALF tensor_shape {} half_val: 11878 }
      tensor { dtype: DT_QINT8 tensor_shape { dim { size: 1 } } int_val: -3 }
      tensor { dtype: DT_STRING tensor_shape {} string_val: "7" }
      tensor { dtype: DT_BOOL tensor_shape { dim { size: 0 } dim { size: 3 } } }
    } }
  }
  deprecation { version: 0 explanation: "Use Blend." }
  control_output: "done"
  is_stateful: true is_aggregate: true
  allows_uninitialized_input: true is_distributed_communication: true
}
op { name: "None" }
"""
BLEND = """\
name: Blend
summary: Mixes tensors.
description: |-
  Picks by `which`.

  Then mixes.
inputs:
  parts:
    dtype: T
    count: N
    doc: To mix.
  which:
    dtype: int32
outputs:
  mix:
    dtype: T
attrs:
  N:
    type: int
    minimum: 0
  T:
    type: dtype
    choices: [float16, qint8, float32]
  epsilon:
    type: float
    default: 0.0001
  mode:
    type: string
    choices: [on, '1e3']
metadata:
  is_commutative: true
"""


def run_import(workspace, content=OPS, *options):
    workspace.write("ops.pbtxt", content)
    return workspace.run("import", "tf", "ops.pbtxt", "--out", "specs", *options)


def assert_recoverable(workspace, text):
    ops = text_format.Parse(text, graphdef.OpList()).op
    rebuilt = [rebuild(spec) for spec in load_specs(workspace.root / "specs")]
    assert list(map(everything, rebuilt)) == list(map(everything, ops))


def blend(workspace):
    return load_specs(workspace.root / "specs/Blend.yaml")[0].op


def test_a_spec_reads_as_if_written_by_hand(workspace):
    assert run_import(workspace) == (0, "specs: 3 ops, 3 written, 0 unchanged\n")
    files = workspace.snapshot("specs")
    assert sorted(files) == ["Blend.yaml", "Namespace_Everything.yaml", "None.yaml"]
    assert files["Blend.yaml"].decode() == BLEND


def test_every_field_is_recoverable(workspace):
    run_import(workspace)
    assert_recoverable(workspace, OPS)


def test_a_signature_ignores_only_prose_hints_and_dtype_order():
    def of(text):
        return signature(text_format.Parse(text, graphdef.OpList()).op[0])

    same = OPS.replace("DT_HALF, DT_QINT8", "DT_QINT8, DT_HALF").replace(
        "Mixes", "Adds"
    )
    assert of(same) == of(OPS)
    assert of(OPS.replace("9.999999747e-05", "0.001")) != of(OPS)
    assert of(OPS.replace("DT_HALF, ", "")) != of(OPS)


def test_imported_specs_generate_and_pass_their_tests(workspace):
    run_import(workspace)
    assert workspace.library().Blend.Attrs().epsilon == 0.0001
    run = workspace.spawn(
        "pytest", "-q", "../generated/tests", cwd=workspace.root / "generated"
    )
    assert run.status == 0, run.output


@pytest.mark.parametrize(
    "content",
    [
        text_format.Parse(OPS, graphdef.OpList()).SerializeToString(),
        b"\xef\xbb\xbf" + OPS.replace("\n", "\r\n").encode(),
    ],
    ids=["binary", "windows"],
)
def test_other_forms_of_the_file_give_the_same_specs(workspace, content):
    run_import(workspace)
    assert run_import(workspace, content) == (
        0,
        "specs: 3 ops, 0 written, 3 unchanged\n",
    )


@pytest.mark.parametrize(
    ("attr", "message"),
    [
        (
            'type: "type" default_value { type: DT_INVALID }',
            "is optional, with its default in metadata: DT_INVALID is not a dtype",
        ),
        (
            'type: "int" default_value { i: 0 } has_minimum: true minimum: 1',
            "is optional, with its default in metadata: a must be at least 1, got 0",
        ),
        (
            'type: "tensor" default_value { tensor { dtype: DT_COMPLEX64 } }',
            "is optional, with its default in metadata: a spec has no complex numbers",
        ),
        (
            'type: "func" default_value { func { attr { key: "k" value { i: 1 } } } }',
            "has its whole default only in metadata",
        ),
        (
            'type: "type" allowed_values { list {} }',
            "keeps its allowed values in metadata: there are none",
        ),
    ],
)
def test_what_a_spec_cannot_say_is_reported_and_kept(workspace, attr, message):
    text = f'op {{ name: "A" attr {{ name: "a" {attr} }} }}'
    run = run_import(workspace, text)
    assert run.status == 0
    assert (
        run.lines[0] == f"specs/A.yaml:3:3: approximated warning: A: attr a {message}"
    )
    assert_recoverable(workspace, text)


def test_unknown_fields_are_reported(workspace):
    run = run_import(workspace, b"\x0a\x06\x0a\x01A\xf8\x07\x01")
    assert (
        "not-imported warning: A: the OpDef has fields of an unknown kind" in run.output
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "ops.pbtxt:1:1: no-ops the file holds no op"),
        ('op {\n  nam: "A" }', "ops.pbtxt:2:3: bad-file not a valid text OpList"),
        (b"\x0a\x7f\x01", "bad-file not a binary or UTF-8 text OpList"),
        ('op { name: "A" } op { name: "A" }', "op 'A' is defined 2 times"),
        ("op { }", "op '' makes no valid spec: the spec needs 'name'"),
        (
            'op { name: "A" input_arg { name: "x" } }',
            "'x' needs exactly one of type, type_attr and type_list_attr",
        ),
        (
            'op { name: "A" attr { name: "a" type: "long" } }',
            "attr 'a' has unknown type 'long'",
        ),
        (
            'op { name: "A" attr [{ name: "a" type: "int" }, { name: "a" type: "int" }] }',
            "two attrs are named 'a'",
        ),
        (
            'op { name: "A" } op { name: "B" input_arg { name: "x" type_attr: "T" } }',
            "op 'B' makes no valid spec: type variable 'T' is not defined",
        ),
    ],
)
def test_a_bad_file_writes_nothing(workspace, content, message):
    run = run_import(workspace, content)
    assert run.status == 1
    assert message in run.output
    assert not (workspace.root / "specs").exists()


def test_a_missing_file(workspace):
    run = workspace.run("import", "tf", "ops.pb", "--out", "specs")
    assert run == (1, "ops.pb:1:1: unreadable there is no such file\n")


def test_only_picks_ops(workspace):
    run = run_import(workspace, OPS, "--only", "Blnd", "--only", "None")
    assert run.status == 1
    assert "no-match --only 'Blnd' matches no op; did you mean 'Blend'?" in run.output
    run_import(workspace, OPS, "--only", "B*", "--only", "Non?")
    assert sorted(workspace.snapshot("specs")) == ["Blend.yaml", "None.yaml"]


API_DEF = r"""
op {
  graph_op_name: "Blend"
  visibility: HIDDEN
  endpoint { name: "Mix" }
  endpoint { name: "Stir" deprecated: true }
  in_arg {
    name: "which"
    rename_to: "index"
    description: <<END
A "quoted" \u00e9 é\n: <<NOT
  indented
END
  }
  out_arg { name: "mix" rename_to: "result" }
  attr { name: "epsilon" default_value { f: 0.5 } }
  attr { name: "mode" default_value { s: "on" } }
  arg_order: ["which", "parts"]
  summary: "Blends: <<END"
  description_prefix: "First."
  description_suffix: <<END0
END
END0
  deprecation_message: "Use Stir."
  deprecation_version: 3
}
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_api_defs_add_prose_renames_and_defaults(workspace, newline):
    workspace.write("api/api_def_Blend.pbtxt", API_DEF.replace("\n", newline).encode())
    run_import(workspace, OPS, "--api-def", "api")
    assert (
        "positional: [which, parts]"
        in workspace.root.joinpath("specs/Blend.yaml").read_text()
    )
    op = blend(workspace)
    assert op.summary == "Blends: <<END"
    assert op.description == "First.\nPicks by `index`.\n\nThen mixes.\nEND"
    assert op.inputs["parts"].doc == "To mix."
    assert op.inputs["which"].doc == 'A "quoted" \\u00e9 é\\n: <<NOT\n  indented'
    assert op.inputs["which"].python_name == "index"
    assert op.outputs["mix"].python_name == "result"
    assert (op.deprecated.since, op.deprecated.note) == (None, "Use Stir.")
    assert (op.attrs["epsilon"].default, op.attrs["mode"].default) == (0.5, "on")
    assert op.attrs["epsilon"].metadata == {"op_list": {"default": 0.0001}}
    assert op.attrs["mode"].metadata == {"op_list": {"required": True}}
    assert op.metadata == {
        "is_commutative": True,
        "visibility": "HIDDEN",
        "endpoints": ["Mix", {"name": "Stir", "deprecated": True}],
        "arg_order": ["which", "parts"],
        "deprecation_version": 3,
        "op_list": {
            "summary": "Mixes tensors.",
            "description": "Picks by `which`.\n\nThen mixes.",
            "deprecated": None,
        },
    }


@pytest.mark.parametrize(
    ("kind", "of_files", "of_calls", "in_file", "in_call"),
    [
        ("float", "f: 2", "f: 0.5", 2, 0.5),
        ("bool", "b: false", "b: true", False, True),
        ("list(int)", "list {}", "list { i: 1 }", (), (1,)),
        ("shape", "shape { unknown_rank: true }", "shape {}", None, ()),
        ("type", "type: DT_INT8", "type: DT_BOOL", "int8", "bool"),
        (
            "tensor",
            "tensor { dtype: DT_INT32 int_val: 1 }",
            "tensor { dtype: DT_INT32 int_val: 2 }",
            1,
            2,
        ),
    ],
)
def test_an_api_defs_default_is_not_for_graph_files(
    workspace, kind, of_files, of_calls, in_file, in_call
):
    op_def = f'type: "{kind}" default_value {{ {of_files} }}'
    ops = library_with_api_default(workspace, op_def, of_calls)
    graph = models.load(workspace.root / "graph.pbtxt", dialects=[ops])
    ops.A(graph, name="made")
    models.save(graph, workspace.root / "saved.pb")
    for each in (graph, models.load(workspace.root / "saved.pb", dialects=[ops])):
        values = {node.name: each.attrs_of(node)["a"] for node in each}
        assert values == {"read": in_file, "made": in_call}


def test_an_api_defs_default_does_not_mend_a_graph_file(workspace):
    ops = library_with_api_default(workspace, 'type: "int"', "i: 1")
    with pytest.raises(errors.InvalidArgumentError, match="attr 'a' is required"):
        models.load(workspace.root / "graph.pbtxt", dialects=[ops])


@pytest.mark.parametrize(
    ("keys", "rule"),
    [
        ("file_default: text", "bad-default"),
        ("file_default: 1, required_in_files: true", "misplaced-key"),
    ],
)
def test_a_default_for_files_is_checked(workspace, keys, rule):
    workspace.write("specs/A.yaml", f"name: A\nattrs:\n  a: {{type: int, {keys}}}\n")
    run = workspace.run("check")
    assert run.status == 1 and rule in run.output


def library_with_api_default(workspace, op_def, default):
    attr = f'attr {{ name: "a" default_value {{ {default} }} }}'
    workspace.write("api/a.pbtxt", f'op {{ graph_op_name: "A" {attr} }}')
    workspace.write("graph.pbtxt", 'node { name: "read" op: "A" }')
    text = f'op {{ name: "A" attr {{ name: "a" {op_def} }} }}'
    assert run_import(workspace, text, "--api-def", "api").status == 0
    return workspace.library()


def test_the_last_api_def_folder_wins(workspace):
    workspace.write("base/a.pbtxt", API_DEF)
    workspace.write("python/a.PBTXT", 'op { graph_op_name: "Blend" summary: "Last." }')
    run_import(workspace, OPS, "--api-def", "base", "--api-def", "python")
    op = blend(workspace)
    assert (op.summary, op.inputs["which"].python_name) == ("Last.", "index")


def test_api_defs_that_fit_nothing_are_reported(workspace):
    workspace.write("api/a.pbtxt", 'op { graph_op_name: "Gone" }')
    workspace.write("api/b.pbtxt", 'op { graph_op_name: "Blend" attr { name: "mod" } }')
    run = run_import(workspace, OPS, "--api-def", "api")
    assert run.status == 0
    assert "the OpList lacks 1 op with an ApiDef: 'Gone'" in run.output
    assert "'mod', which is none of its attrs; did you mean 'mode'?" in run.output


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "", "api:1:1: no-api-defs there is no .pbtxt file here"),
        (
            "a.pbtxt",
            "op {\n summary: <<END\nx\n}",
            "a.pbtxt:2:10: bad-file no line starts",
        ),
        (
            "a.pbtxt",
            "op {\n summary: <<E\nx\ny\nE\n oops: 1 }",
            "a.pbtxt:6:2: bad-file",
        ),
        ("a.pbtxt", b"\xff\xfe", "encoding save the file as UTF-8 text"),
    ],
)
def test_bad_api_defs_write_nothing(workspace, name, content, message):
    workspace.write(f"api/{name}", content)
    run = run_import(workspace, OPS, "--api-def", "api")
    assert run.status == 1
    assert message in run.output
    assert not (workspace.root / "specs").exists()
