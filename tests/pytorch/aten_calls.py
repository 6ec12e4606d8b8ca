"""Calls each function of an imported ATen, and compares it with `torch.ops.aten`.

python -m tests.pytorch.aten_calls SPECS PACKAGE

The arguments are guessed from PyTorch's schema. The first guess that PyTorch itself
takes is the operator's sample; one that takes none isn't called.
"""

import copy
import importlib
import re
import sys
import warnings
from pathlib import Path

import torch
import yaml
from torch.utils._pytree import tree_leaves

from opwright.spec.identifiers import Scope, snake_case

LEAST_CALLED = 1500
# The dtype and shape of each tensor.
GUESSES = [
    (dtype, shape)
    for dtype in (torch.float32, torch.int64)
    for shape in [(3, 3), (3,), (), (2, 2, 2), (2, 2, 2, 2), (2, 2, 2, 2, 2)]
]
# These trust their callers, so a wrong guess would read out of bounds.
UNCHECKED = re.compile(
    r"_(?!foreach|_)|.*(backward|mkldnn|fbgemm|quantize|sparse|slow_conv|thnn|lstm)"
)
# These leave memory as they find it.
UNSET = re.compile(r".*(empty|resize)")


def argument_for(argument, dtype, shape):
    name, kind = argument.name, str(argument.real_type)
    if name in ("index", "indices"):
        tensor = torch.zeros(shape, dtype=torch.int64)
    elif name in ("mask", "condition"):
        tensor = torch.rand(shape) > 0.5
    else:
        tensor = (torch.rand(shape) * 0.8 + 0.1 + (dtype == torch.int64)).to(dtype)
    if argument.is_out:
        tensor = tensor.new_empty(0)
    plain = {
        "Tensor": tensor,
        "int": 0 if "dim" in name else 1,
        "float": 0.5,
        "number": 2,
        "bool": False,
        "str": "sum",
        "ScalarType": torch.float64,
    }
    item = re.sub(r"Optional|List|[][]", "", kind)
    if "List" in kind:
        return [copy.deepcopy(plain[item]) for _ in range(argument.N or 2)]
    return plain[item]


def sample_of(operator, known):
    """Arguments that PyTorch takes, by name; what they become; and its result."""
    for dtype, shape in GUESSES:
        torch.manual_seed(0)
        given = {
            a.name: argument_for(a, dtype, shape) if a.name in known else None
            for a in operator._schema.arguments
            if not a.has_default_value()
        }
        changed = copy.deepcopy(given)
        torch.manual_seed(1)
        try:
            return given, changed, operator(**changed)
        except (RuntimeError, IndexError, ValueError, TypeError):
            continue
    return None


def compare(function, operator, spec):
    """False if the operator has no sample."""
    schema, known = operator._schema, spec.get("inputs", {}) | spec.get("attrs", {})
    if (sample := sample_of(operator, known)) is None:
        return False
    given, changed, result = sample
    results = result if len(schema.returns) > 1 else [result] * len(schema.returns)
    expected = [
        value
        for value, r in zip(results, schema.returns, strict=True)
        if r.alias_info is None or not r.alias_info.is_write
    ]
    args, keywords = [], {}
    for at, argument in enumerate(schema.arguments):
        if argument.name in given and argument.name in known:
            if at == len(args) and not argument.kwarg_only:
                args.append(given[argument.name])
            else:
                keywords[Scope().claim(argument.name)] = given[argument.name]
    torch.manual_seed(1)
    actual = function(*args, **keywords)
    if len(expected) > 1:
        for field, r in zip(actual._fields, schema.returns, strict=False):
            assert field.startswith(r.name), f"{field} is not {r.name}"
    ours = tree_leaves([actual if expected else [], given])
    for got, wanted in zip(ours, tree_leaves([expected, changed]), strict=True):
        if not torch.is_tensor(wanted):
            assert (got.item() if torch.is_tensor(got) else got) == wanted
        elif UNSET.match(schema.name):
            assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape)
        else:
            torch.testing.assert_close(got, wanted, equal_nan=True)
    return True


def main(specs, package):
    warnings.simplefilter("ignore")
    ops = importlib.import_module(f"{package}.torch")
    called, failures = 0, []
    for path in sorted(Path(specs).iterdir()):
        spec = yaml.load(path.read_text(), yaml.CSafeLoader)
        function = getattr(ops, spec.get("python_name") or snake_case(spec["name"]))
        reference = spec["backends"]["native"]["torch_op"].removeprefix("aten::")
        name, _, overload = reference.partition(".")
        if UNCHECKED.match(name):
            continue
        operator = getattr(getattr(torch.ops.aten, name), overload or "default")
        try:
            called += compare(function, operator, spec)
        except Exception as error:
            failures.append(f"{reference}: {type(error).__name__}: {error}")
    if failures or called < LEAST_CALLED:
        sys.exit("\n".join([*failures, f"{len(failures)} differ, {called} agree"]))
    print(f"{called:,} operators agree")


if __name__ == "__main__":
    main(*sys.argv[1:])
