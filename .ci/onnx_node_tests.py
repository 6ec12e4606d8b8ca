"""Holds the every-opset import of ONNX to the node tests in the onnx package.

Each test with one plain node on numeric tensors, and which passes on ONNX's reference,
is run through the generated function of its own opset. The package of the main domain
must also pass `mypy --strict`, and its site must build.
"""

import importlib
import sys
import tempfile
import warnings
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import onnx
from onnx import defs, helper, numpy_helper
from onnx.backend.test.case.node import collect_testcases
from onnx.reference import ReferenceEvaluator
from registries import PACKAGE, build, check_site, check_types

from opwright_runtime import signature_of

LEAST_SHARE = 0.97
NOT_PLAIN = (onnx.AttributeProto.GRAPH, onnx.AttributeProto.GRAPHS)


def array_of(value):
    if isinstance(value, onnx.TensorProto):
        return numpy_helper.to_array(value)
    return np.asarray(value)


def is_plain(case):
    graph = case.model.graph
    types = [value.type for value in (*graph.input, *graph.output)]
    return (
        len(graph.node) == 1
        and not graph.node[0].domain
        and not any(each.type in NOT_PLAIN for each in graph.node[0].attribute)
        and all(each.HasField("tensor_type") for each in types)
        and all(each.tensor_type.elem_type != onnx.TensorProto.STRING for each in types)
    )


def failure(case, run):
    """Why `run` fails the test, or None. It takes inputs by name, and gives outputs."""
    graph = case.model.graph
    for inputs, outputs in case.data_sets:
        given = zip(graph.input, inputs, strict=True)
        try:
            results = run({each.name: array_of(value).copy() for each, value in given})
        except Exception as error:
            return f"{type(error).__name__}: {error}".splitlines()[0].split(". ")[0]
        for result, wanted in zip(results, map(array_of, outputs), strict=True):
            if result is None:
                return "an output is missing"
            if (result.dtype, result.shape) != (wanted.dtype, wanted.shape):
                return "an output has another dtype or shape"
            if not are_close(result, wanted, case):
                return "an output has other values"
    return None


def are_close(result, wanted, case):
    if wanted.dtype.kind in "biu":
        return np.array_equal(result, wanted)
    wide = np.complex128 if wanted.dtype.kind == "c" else np.float64
    both = result.astype(wide), wanted.astype(wide)
    return np.allclose(*both, rtol=case.rtol, atol=case.atol, equal_nan=True)


def on_reference(case):
    return lambda feeds: ReferenceEvaluator(case.model).run(None, feeds)


def on_generated(case, library):
    (node,) = case.model.graph.node
    opset = next(each.version for each in case.model.opset_import if not each.domain)
    schema = defs.get_schema(node.op_type, opset)

    def run(feeds):
        function = getattr(library, f"v{opset}").dialect.function(node.op_type)
        inputs = [feeds[name] if name else None for name in node.input]
        if schema.inputs and schema.inputs[-1].option.name == "Variadic":
            start = len(schema.inputs) - 1
            inputs[start:] = [inputs[start:]]
        attrs = {each.name: attr_value(each) for each in node.attribute}
        # Only a node can tell ONNX how many outputs it wants.
        if any(each.name == "output_count" for each in signature_of(function).attrs):
            attrs["output_count"] = len(node.output)
        result = function(*inputs, **attrs)
        entries = result if isinstance(result, tuple) else [result]
        flat = [a for each in entries for a in (each if type(each) is list else [each])]
        by_name = dict(zip(node.output, flat, strict=False))
        return [by_name.get(each.name) for each in case.model.graph.output]

    return run


def attr_value(attribute):
    value = helper.get_attribute_value(attribute)
    if attribute.type == attribute.STRINGS:
        return [item.decode() for item in value]
    if attribute.type == attribute.TENSOR:
        return numpy_helper.to_array(value)
    return value.decode() if isinstance(value, bytes) else value


def passing(cases, runner, where):
    """Prints the others, by cause."""
    causes = defaultdict(list)
    for case in cases:
        causes[failure(case, runner(case))].append(case)
    passed = causes.pop(None, [])
    for cause, failed in sorted(causes.items(), key=lambda item: -len(item[1])):
        names = ", ".join(case.name for case in failed)
        print(f"  {len(failed)} failed {where}: {cause}\n    {names}", flush=True)
    return passed


def main(scratch):
    print("ONNX, every opset", flush=True)
    folder = scratch / "onnx"
    # The pool's jobs run in other processes, beside the node tests.
    with ThreadPoolExecutor() as pool:
        built = pool.submit(build, folder, "onnx", "--every-opset", "--kernels")
        plain = [case for case in collect_testcases(None) if is_plain(case)]
        cases = passing(plain, on_reference, "on the reference")
        built.result()
        checks = [pool.submit(check, folder) for check in (check_types, check_site)]
        sys.path.insert(0, str(folder / "generated"))
        library = importlib.import_module(PACKAGE)
        passed = len(passing(cases, partial(on_generated, library=library), "here"))
        for check in checks:
            check.result()
    print(
        f"  node tests of onnx {onnx.__version__}: {len(plain):,} plain, {len(cases):,} "
        f"pass on the reference, {passed:,} of those here ({passed / len(cases):.1%})"
    )
    if passed < LEAST_SHARE * len(cases):
        sys.exit(f"fewer than {LEAST_SHARE:.0%} of the node tests pass")


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # of deprecated ops, and of overflow
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
