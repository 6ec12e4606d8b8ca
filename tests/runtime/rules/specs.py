"""Signatures straight from a spec's text, without generating a package."""

import textwrap
from pathlib import Path

from opwright.spec.checking import check_spec
from opwright.spec.families import own_part
from opwright.spec.parsing import parse
from opwright.spec.yaml_reader import parse_document
from opwright_runtime import TensorInfo
from opwright_runtime.arrays.sizes import PLAIN_SIZES
from opwright_runtime.model import inference


def signature(text):
    problems = []
    data = f"name: F\n{textwrap.dedent(text)}".encode()
    document = own_part(parse_document(data, Path("F.yaml"), problems))
    spec = parse(document, "F.yaml", "F.yaml", problems)
    problems += check_spec(spec)
    assert not problems, [*map(str, problems)]
    return spec.signature


def infer(signature, inputs, sizes=PLAIN_SIZES, **attrs):
    """The outputs' shapes. An input is a `TensorInfo`, a shape, or a list of those."""

    def info(entry):
        if isinstance(entry, list):
            return [*map(info, entry)]
        return entry if isinstance(entry, TensorInfo) else TensorInfo(None, entry)

    entries = [
        info(inputs[a.name]) if a.name in inputs else None for a in signature.inputs
    ]
    stored = {a.name: attrs.get(a.name, a.default) for a in signature.passed}
    types = inference.infer(signature, entries, stored, sizes=sizes)
    return [output.shape for output in types.outputs]
