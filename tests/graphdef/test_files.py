import os

import pytest

from opwright_graphdef import GraphDef, MalformedFileError, read_message
from opwright_runtime import errors

BINARY = b"\x0a\x09\x0a\x01x\x12\x04NoOp"
NESTED = 'attr { key: "f" value { func { '


@pytest.mark.parametrize(
    "data",
    [BINARY, b'\xef\xbb\xbf# a note\r\n\r\nnode {\r\n name: "x"\r\n op: "NoOp"\r\n}'],
)
def test_the_content_tells_binary_from_text(tmp_path, data):
    (tmp_path / "graph").write_bytes(data)
    assert read_message(tmp_path / "graph", GraphDef).SerializeToString() == BINARY


@pytest.mark.parametrize(
    "data, text",
    [
        (BINARY[:-1], "graph: not a binary or UTF-8 text GraphDef: .* truncated"),
        ("node {}".encode("utf-16"), "not a binary or UTF-8 text GraphDef"),
        (b"node {\n  nme: 'x' }", 'graph:2:3: not a valid text .* field named "nme"'),
        (b"node {\n  name: 'x'", 'graph:2:.*Expected "}"'),
        (f"node {{ {NESTED * 50}{'}' * 151}".encode(), "nest more than 100 deep"),
        (f"node {{ {NESTED * 5000}".encode(), "nest more than 100 deep"),
        (b"x" * 100_000, "not a valid text GraphDef"),
    ],
    ids=range(7),
)
def test_a_malformed_file_gets_a_short_error(tmp_path, data, text):
    (tmp_path / "graph").write_bytes(data)
    with pytest.raises(MalformedFileError, match=text) as caught:
        read_message(tmp_path / "graph", GraphDef)
    assert len(caught.value.reason) < 300


def test_a_missing_file(tmp_path):
    with pytest.raises(errors.NotFoundError, match="no.pb: there is no such") as caught:
        read_message(tmp_path / "no.pb", GraphDef)
    assert isinstance(caught.value, FileNotFoundError)


def test_a_file_past_the_limit_is_not_read(tmp_path):
    (tmp_path / "sparse").touch()
    os.truncate(tmp_path / "sparse", 2**31)
    with pytest.raises(errors.ResourceExhaustedError, match="the limit is 2 GiB"):
        read_message(tmp_path / "sparse", GraphDef)
