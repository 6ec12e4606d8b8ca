import math
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from opwright.importers.yaml_writer import to_yaml
from opwright.spec.yaml_reader import parse_document

PIECES = [*" \n\t\r#:-'\"[]{},|>&*!%@`\\?~", "\x85", "\u2028", "\ufeff", "é", "😀"]
PIECES += ["---", "...", "<<", "null", "1e5", "0x1F", "word " * 20, "a"]
TEXT = st.lists(st.sampled_from(PIECES), max_size=8).map("".join) | st.text(max_size=9)
KEYS = st.sampled_from(["doc", "default", "description"]) | TEXT
SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False)
VALUES = st.recursive(
    TEXT | SCALARS | st.binary(max_size=70),
    lambda inner: st.lists(inner, max_size=3)
    | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


def read_back(document):
    problems = []
    found = parse_document(to_yaml(document).encode(), Path("spec.yaml"), problems)
    assert problems == []
    return found


@settings(max_examples=300)
@given(st.dictionaries(KEYS, VALUES, min_size=1, max_size=3))
def test_any_document_reads_back(document):
    assert repr(read_back(document)) == repr(document)


@settings(max_examples=500)
@given(TEXT)
@example(" " + "word " * 20 + "end")
def test_any_prose_reads_back(text):
    document = {"summary": text, "inputs": {"x": {"doc": text}}, "description": text}
    assert read_back(document) == document


@pytest.mark.parametrize(
    ("value", "written"),
    [
        ("no", "no"),
        ("None", "None"),
        ("1_000", "1_000"),
        ("1e5", "'1e5'"),
        ("NULL", "'NULL'"),
        ("", "''"),
        ("\t", '"\\t"'),
        (1e-5, "1e-5"),
        (1.0, "1.0"),
        (-math.inf, "-.inf"),
        (math.nan, ".nan"),
        ([1, None, "a, b"], "[1, null, 'a, b']"),
        ({"dtype": "int32", "value": [1]}, "{dtype: int32, value: [1]}"),
    ],
)
def test_quotes_only_where_needed(value, written):
    assert to_yaml({"default": value}) == f"default: {written}\n"


def test_prose_is_a_block():
    assert to_yaml({"doc": "One. \n\tTwo."}) == "doc: |-\n  One. \n  \tTwo.\n"
    folded = to_yaml({"doc": "word " * 40 + "end"}).splitlines()
    assert folded[0] == "doc: >-"
    assert max(map(len, folded)) <= 88
