import json
import re
from pathlib import Path

import jsonschema
import pytest

from opwright.importers.draft import Draft
from opwright.importers.yaml_writer import to_yaml
from opwright.spec.loader import load_specs
from opwright.spec.schema import json_schema
from opwright.spec.yaml_reader import parse_document, read_document
from tests.workspace import REPOSITORY

VALIDATOR = jsonschema.Draft202012Validator(json.loads(json_schema()))
EVERY_KEY = Path(__file__).with_name("every_key.yaml")


def is_valid(text):
    return VALIDATOR.is_valid(parse_document(text.encode(), Path("a.yaml"), []))


def test_it_takes_the_specs_of_the_examples_and_the_manual():
    for file in (EVERY_KEY, *(REPOSITORY / "examples").glob("*/specs/**/[!_]*.yaml")):
        VALIDATOR.validate(read_document(file, []))
    page = (REPOSITORY / "docs/rules.md").read_text()
    specs = re.findall(r"```yaml\n(name:.*?)```", page, re.DOTALL)
    assert specs and all(map(is_valid, specs))


@pytest.mark.parametrize(
    "text",
    [
        "let: {half: null, strict: false, two: 2.5}",
        "let: null\nrequires: null\npositional: null\ndynamic: null",
        "dynamic: {K: {maximum: null}, J: null}",
        "inputs: {x: {shape: {cases: {true: [B..., H, D]}}}}",
        "inputs: {x: {shape: {by: x.rank, cases: {2: [H, D], 3: null}}}}",
        "inputs: {ids: {values: null}, acc: {mutable: null, shape: null}}",
        "attrs: {p: {deprecated: null, exclusive_maximum: null}, flag: {aliases: null}}",
    ],
)
def test_it_takes_what_an_heir_may_leave_out_or_remove(text):
    heir = f"name: Heir\nextends: Every\n{text}\n"
    assert is_valid(heir)


@pytest.mark.parametrize(
    "text",
    [
        "requires: N > 0",
        "requires: [{else: Why.}]",
        "requires: [{that: N > 0, raises: ValueError}]",
        "let: {a: [1]}",
        "dynamic: {K: {minimum: 1}}",
        "positional: x",
        "inputs: {x: {dtype: bool, shape: {by: a}}}",
        "inputs: {x: {dtype: bool, shape: {by: a, cases: {b: {cases: {}}}}}}",
        "inputs: {x: {dtype: bool, broadcasts_to: [1.5]}}",
        "inputs: {x: {dtype: bool, values: {max: 1}}}",
        "attrs: {a: {type: number, aliases: b}}",
        "attrs: {a: {type: list(int), length: two}}",
    ],
)
def test_it_refuses_mistakes_in_rules(text):
    assert not is_valid(f"name: A\n{text}\n")


def test_an_importer_can_write_every_key(workspace):
    document = read_document(EVERY_KEY, [])
    shape = document["inputs"]["x"]["shape"]
    shape["cases"] = {True: shape["cases"]["true"], False: shape["cases"]["false"]}
    text = to_yaml(Draft("Every", document).in_order())
    workspace.write("written.yaml", text.encode())
    assert "requires:\n  - H > 0 and strict\n" in text
    assert (
        load_specs(workspace.root / "written.yaml")[0].op == load_specs(EVERY_KEY)[0].op
    )
