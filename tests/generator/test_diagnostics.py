import json
from pathlib import Path

import pytest

from opwright.spec.document import descend
from opwright.spec.parsing import parse
from opwright.spec.yaml_reader import read_document
from tests.workspace import SCALE_SHIFT

MISTAKES = [
    ("summary:", "sumary:", "2:1: unknown-key unknown key 'sumary'; did you mean 'summary'?"),
    ("type: float\n", "type: flaot\n", "19:11: unknown-type unknown attr type 'flaot'; did you mean 'float'?"),
    ("type: string", "type: list[str]", "23:11: unknown-type unknown attr type 'list[str]'; did you mean 'list(string)'?"),
    ("type: float\n", "typ: float\n", "19:5: unknown-key unknown key 'typ'; did you mean 'type'?"),
    ("default: 1e-3", "default: tiny", "20:14: bad-default shift must be a float, got 'tiny'"),
    ("default: 1e-3", "default: inf", "20:14: bad-default shift must be a float, got 'inf'; write .inf, -.inf or .nan"),
    ("default: exact", "default: exakt", "25:14: bad-default mode must be one of 'exact', 'fast', got 'exakt'; did you mean 'exact'?"),
    ("    doc: Added last.", "    default: 2", "21:5: duplicate-key 'default' is already set on line 20"),
    ("  y:\n    dtype: T", "  y:\n    dtype: TT", "12:12: undefined-attr type variable 'TT' is not defined; did you mean 'T'?"),
    ("  y:\n    dtype: T", "  y:\n    dtype: shift", "12:12: wrong-attr-type attr 'shift' is float, not dtype or list(dtype)"),
    ("  y:\n    dtype: T\n", "  y:\n", "11:3: missing-key outputs.y needs 'dtype'"),
    ("[float32, float64]", "[float, float64]", "17:15: unknown-dtype 'float' has no one size; did you mean float32 or float64?"),
    ("shape: [C]", "shape: [C+]", "9:15: bad-expression cannot read 'C+': it is not a Python expression"),
    ("shape: [C]", "shape: [C, ...]", "9:16: bad-shape ... may only come first; elsewhere name the run, as in S..."),
    ("shape: [C]", "shape: [1.5]", "9:13: wrong-value inputs.scale.shape[0] must be an integer or text, got 1.5; put quotes around it"),
    ("shape: [C]", "count: N", "9:12: undefined-attr no int attr is named 'N'"),
    ("doc: Added last.", "kernel_dtypes: [int8]", "21:20: misplaced-key kernel_dtypes is for a dtype, but shift is float"),
    ("my_kernels:scale", "my_kernels.scale", "26:9: wrong-value kernel must be written as module:function, got 'my_kernels.scale_shift'"),
    ("kernel:", "role: merge\nkernel:", "26:7: bad-role an op with role merge has one list input and two outputs"),
    ("name: ScaleShift\n", "", "1:1: missing-key the spec needs 'name'"),
    ("{shift: 1}", "{shfit: 1}", "29:13: bad-example ScaleShift has no attr 'shfit'; did you mean 'shift'?"),
    ("{shift: 1}", "{mode: quick}", "29:19: bad-example mode must be one of 'exact', 'fast', got 'quick'"),
    ("{shift: 1}", "{T: float64}", "29:13: bad-example T is inferred; write an input as {dtype: ..., value: ...}"),
    (", scale: [3, 4]", "", "28:5: bad-example the example lacks inputs scale"),
    ("[3, 4]", "[3]", "28:34: bad-example scale must have shape [C] with C = 2 (from x), got [1]"),
    ("[3, 4]", "{from: y}", "28:27: bad-example scale: no earlier call returns 'y'"),
    ("[3, 4]", "{dtype: int8, value: 3, shape: ''}", "28:27: bad-example scale: shape must be a list, got ''"),
    ("[[4, 9]]", "null", "30:18: bad-example y is not optional, so it can't be null"),
    ("[[4, 9]]", "[4, 9]", "30:18: bad-example y must have shape [1, 2], got [2]"),
    ("[[4, 9]]", "{dtype: int8, value: [[4, 9]]}", "30:15: bad-example y must be float32, got int8"),
    ("  x:\n", "\tx:\n", "4:1: syntax found character that cannot start any token (while scanning for the next token from line 4); indent with spaces, not tabs"),
    ("Added last.", "Note: last.", "21:14: syntax mapping values are not allowed in this context; check the indent, and quote text that holds ': '"),
]  # fmt: skip


@pytest.mark.parametrize(("old", "new", "message"), MISTAKES)
def test_a_mistake_gives_one_line(workspace, old, new, message):
    assert old in SCALE_SHIFT
    workspace.write("specs/a.yaml", SCALE_SHIFT.replace(old, new, 1))
    assert workspace.run("generate") == (1, f"specs/a.yaml:{message}\n")
    assert not (workspace.root / "generated").exists()


def test_every_mistake_comes_in_one_run(workspace):
    faulty = (
        SCALE_SHIFT.replace("summary", "sumary")
        .replace("type: float\n", "type: flaot\n")
        .replace("default: exact", "default: 3")
        .replace("  y:\n    dtype: T", "  y:\n    dtype: U")
        .replace("{y:", "{z:")
    )
    workspace.write("specs/a.yaml", faulty)
    workspace.write("specs/b.yaml", "name: [")
    workspace.write("specs/c.yaml", "name: ScaleShift")
    workspace.write("specs/d.yaml", "# nothing yet")
    rules = [line.split()[1] for line in workspace.run("generate").lines]
    assert rules == [
        *("unknown-key", "undefined-attr", "unknown-type", "bad-default"),
        *("bad-example", "syntax", "duplicate-op", "not-a-spec"),
    ]


def test_a_comma_in_braces_has_its_own_hint(workspace):
    workspace.write(
        "specs/a.yaml", "name: A\ninputs:\n  x: {dtype: bool, doc: The mean, or empty.}"
    )
    assert workspace.run("generate").lines == [
        "specs/a.yaml:3:35: unknown-key unknown key 'or empty.'; "
        "inside {...} a comma ends the text, so put quotes around it"
    ]


def bomb(first):
    levels = (f"  a{i}: &a{i} [{', '.join([f'*a{i - 1}'] * 9)}]" for i in range(1, 12))
    return f"name: A\nmetadata:\n  a0: &a0 {first}\n" + "\n".join(levels)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name: A\n#" + "x" * 2**20, "limit a spec may be at most 1 MiB"),
        ("name: " + "[" * 500_000, "limit nesting is deeper than 32 levels"),
        (f"a: &a {'[' * 20}{']' * 20}\nb: {'[' * 20}*a{']' * 20}", "deeper than 32"),
        (bomb("x"), "at most 200,000 values"),
        (bomb("x" * 100_000), "4 MiB of text"),
        ("name: &a [*a]", "no finished anchor &a"),
        ("name: &a [A]\n*a : 1", "2:1: syntax a key must be plain text, which &a is"),
        ("&a name: A\n*a : B", "2:1: duplicate-key 'name' is already set on line 1"),
        ("name: " + "A" * 121, "at most 120 characters"),
        ("name: !!python/name:os.getcwd ''", "syntax cannot read this as"),
        ("name: A\n---\nname: B", "a file holds one op"),
        ("name: A\nsummary: café".encode("cp1252"), "a.yaml:2:13: encoding"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_refusals(workspace, content, message):
    workspace.write("specs/a.yaml", content)
    run = workspace.run("generate")
    assert run.status == 1
    assert message in run.output


def test_no_specs_never_empties_the_output(workspace):
    workspace.add_scale_shift()
    workspace.generate()
    before = workspace.snapshot()
    (workspace.root / "specs/ScaleShift.yaml").unlink()
    assert workspace.run("generate").lines == [
        "specs:1:1: no-specs there is no .yaml file with an op here"
    ]
    assert workspace.snapshot() == before


@pytest.mark.parametrize(
    ("kernel", "message"),
    [
        ("def scale_shft(): ...", "missing-kernel cannot load my_kernels:scale_shift: module 'my_kernels' has no attribute 'scale_shift'; did you mean 'scale_shft'?"),
        ("1 / 0", "missing-kernel importing my_kernels:scale_shift raised ZeroDivisionError: division by zero"),
        ("def scale_shift(x, scale, *, shift): ...", "kernel-signature my_kernels:scale_shift must take (x, scale, *, shift, mode): it takes (x, scale, shift); got an unexpected keyword argument 'mode'"),
        ("def scale_shift(scale, x, **_): ...", "kernel-signature my_kernels:scale_shift must take (x, scale, *, shift, mode): it takes its inputs in another order, (scale, x)"),
    ],
)  # fmt: skip
def test_check_finds_faulty_kernels(workspace, kernel, message):
    workspace.write("specs/a.yaml", SCALE_SHIFT)
    workspace.write("my_kernels.py", kernel)
    run = workspace.run("check")
    assert run.status == 1
    assert run.lines == [f"specs/a.yaml:26:9: {message}", "1 op: 1 error, 0 warnings"]


def test_check_writes_nothing_and_warnings_pass(workspace):
    workspace.add_scale_shift()
    workspace.write("specs/ScaleShift.yaml", SCALE_SHIFT.partition("examples")[0])
    before = sorted(workspace.root.rglob("*"))
    run = workspace.run("check")
    assert run.status == 0
    assert "26:9: no-example warning: without an example" in run.output
    assert sorted(workspace.root.rglob("*")) == before


COUNTED = "outputs: {y: {dtype: bool, count: n}}\nattrs: {n: {type: int, %s}}"
HANDLED = "attrs: {T: {type: %s, kernel_dtypes: [float32]}}\n"
TAKES = "inputs: {x: {dtype: T}}\n"


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (COUNTED % "default: -1", "3:33: bad-count n counts outputs, so it can't be -1; for a count that may be left out, write `optional: true`"),
        (COUNTED % "choices: [1, -2]", "3:37: bad-count n counts outputs, so it can't be -2"),
        (COUNTED % "default: 1000001", "3:33: bad-count n counts outputs, so it can't be 1000001; the limit is 1,000,000"),
        (COUNTED % "default: 0" + "\nexamples: [{attrs: {n: -1}}]", "4:24: failing-example n counts outputs, so it can't be -1"),
        (HANDLED % "dtype" + TAKES + "examples: [{inputs: {x: {dtype: int8, value: 1}}}]", "4:22: failing-example A has no kernel for T = int8; kernel_dtypes has float32"),
        (HANDLED % "list(dtype)" + TAKES + "examples: [{inputs: {x: [1.5, true]}}]", "4:25: failing-example A has no kernel for T = bool; kernel_dtypes has float32"),
        (HANDLED % "dtype" + "examples: [{attrs: {T: int8}}]", "3:24: failing-example A has no kernel for T = int8; kernel_dtypes has float32"),
        (HANDLED % "dtype, default: int8" + "examples: [{}]", "3:12: failing-example A has no kernel for T = int8; kernel_dtypes has float32"),
        (HANDLED % "dtype" + "examples: [{attrs: {T: float32}, after: [{op: A, attrs: {T: int8}}]}]", "3:61: failing-example A has no kernel for T = int8; kernel_dtypes has float32"),
    ],
)  # fmt: skip
def test_mistakes_that_fail_check_but_still_generate(workspace, spec, message):
    workspace.write("specs/a.yaml", f"name: A\n{spec}")
    run = workspace.run("check")
    assert run.status == 1
    assert run.lines == [f"specs/a.yaml:{message}", "1 op: 1 error, 0 warnings"]
    workspace.generate()


def test_a_failing_example_hides_no_later_mistake(workspace):
    example = "examples: [{attrs: {T: int8}, after: [{op: Gone}]}]"
    workspace.write("specs/a.yaml", "name: A\n" + HANDLED % "dtype" + example)
    rules = [line.split()[1] for line in workspace.run("generate").lines]
    assert rules == ["failing-example", "bad-example"]


def test_generate_runs_no_code_that_a_spec_names(workspace):
    workspace.write("specs/a.yaml", SCALE_SHIFT + "shape_function: my_kernels:shape")
    workspace.write("my_kernels.py", "open('imported', 'w')")
    assert workspace.spawn("opwright", "generate", "--formatter", "none").status == 0
    assert not (workspace.root / "imported").exists()


def test_check_prints_json_and_annotations(workspace):
    workspace.write("specs/a,b.yaml", "name: A\nstateful: 100%")
    message = "stateful must be true or false, got '100%'"
    assert json.loads(workspace.run("check", "--format", "json").output) == [
        {
            "file": "specs/a,b.yaml",
            "line": 2,
            "column": 11,
            "rule": "wrong-value",
            "severity": "error",
            "message": message,
        }
    ]
    assert workspace.run("check", "--format", "github").lines == [
        "::error file=specs/a%2Cb.yaml,line=2,col=11,title=wrong-value::"
        + message.replace("%", "%25")
    ]


def test_a_base_is_checked_though_unused_and_so_is_a_spec_that_lacks_its_base(
    workspace,
):
    workspace.write("specs/_b.yaml", "sumary: x\ninputs: {x: {doc: No dtype yet.}}")
    workspace.write("specs/a.yaml", "name: A\nextends: _gone\nstateful: 1\nrole: null")
    assert workspace.run("generate").lines == [
        "specs/_b.yaml:1:1: unknown-key unknown key 'sumary'; did you mean 'summary'?",
        "specs/a.yaml:2:10: unknown-base no op or base is named '_gone'",
        "specs/a.yaml:3:11: wrong-value stateful must be true or false, got 1",
    ]


def mappings_in(value, path=()):
    if isinstance(value, dict):
        yield path
    if isinstance(value, dict | list):
        for step in value if isinstance(value, dict) else range(len(value)):
            yield from mappings_in(value[step], (*path, step))


def test_an_unknown_key_at_any_depth_is_told_the_keys_there():
    file = Path(__file__).with_name("every_key.yaml")
    known = {}
    for path in mappings_in(read_document(file, [])):
        document, problems = read_document(file, []), []
        mark = (file.name, 1, 1, None)
        descend(document, path)[1].put("qqq", 1, mark, mark)
        parse(document, file.name, file.name, problems)
        for problem in problems:
            if problem.rule == "unknown-key":
                known[path] = problem.message.partition("the keys here are ")[2]
    assert len(known) > 10 and all(known.values())


@pytest.mark.parametrize(
    ("part", "meant"),
    [
        ("tests: {tolerence: {backends: 0.01}}", "tolerance"),
        ("tests: {tolerance: {backend: 0.01}}", "backends"),
        ("backends: {fast: {kernal: 'a:b'}}", "kernel"),
        (
            "inputs: {x: {dtype: bool, shape: {by: '1', cases: {1: {by: '1', case: {}}}}}}",
            "cases",
        ),
    ],
)
def test_a_misspelt_nested_key(workspace, part, meant):
    workspace.write("specs/A.yaml", f"name: A\n{part}\n")
    assert f"did you mean '{meant}'?" in workspace.run("check").output


def test_check_expects_a_random_ops_kernel_to_take_a_context(workspace):
    workspace.add_scale_shift()
    spec = workspace.root / "specs/ScaleShift.yaml"
    spec.write_text(spec.read_text() + "random: true\n")
    workspace.write("my_kernels.py", "def scale_shift(context, x, scale, **_): ...")
    assert workspace.run("check") == (0, "1 op: 0 errors, 0 warnings\n")
