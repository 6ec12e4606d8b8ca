"""A key that the format gains needs a rule of diff, and a case that changes it alone."""

from typing import get_args

from pydantic import BaseModel

from opwright.spec.families import own_part
from opwright.spec.model import Example, OpSpec
from opwright.spec.yaml_reader import parse_document
from tests.generator.diff.test_rules import CASES

# Ops are paired by name and version, and compared once `extends` is spelt out.
NOT_COMPARED = {"OpSpec.name", "OpSpec.since", "OpSpec.until", "OpSpec.extends"}


def keys_of(annotation, found):
    """Examples count as one key: any change in them is a result's or the docs'."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            key = f"{annotation.__name__}.{name}"
            if key not in found and annotation is not Example:
                found.add(key)
                keys_of(field.annotation, found)
    for part in get_args(annotation):
        keys_of(part, found)
    return found


def differences(old, new, path=()):
    """For each difference, the keys that lead to it."""
    if isinstance(old, BaseModel) and type(old) is type(new):
        for name in type(old).model_fields:
            inner = (*path, f"{type(old).__name__}.{name}")
            yield from differences(getattr(old, name), getattr(new, name), inner)
    elif type(old) is type(new) is dict and old.keys() == new.keys():
        for key in old:
            yield from differences(old[key], new[key], path)
    elif type(old) is type(new) is list and len(old) == len(new):
        for pair in zip(old, new, strict=True):
            yield from differences(*pair, path)
    elif old != new:
        yield path


def model(text):
    document = parse_document(f"name: Op\n{text}".encode(), "Op.yaml", [])
    return OpSpec.model_validate(own_part(document))


def test_diff_reports_a_change_of_each_key():
    covered = set(NOT_COMPARED)
    for old, new, rules, _ in CASES:
        paths = set(differences(model(old), model(new)))
        if rules and len(paths) == 1:
            covered.update(*paths)
    assert keys_of(OpSpec, set()) - covered == set()
