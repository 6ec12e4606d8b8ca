"""Holds the every-opset import of ONNX to the node tests in the onnx package.

Each test with one plain node on numeric tensors, and which passes on ONNX's reference,
is run through the generated function of its own opset, and of each older version that
has the same meaning for it. The package of the main domain must also pass
`mypy --strict`, and its site must build.
"""

import importlib
import sys
import tempfile
import warnings
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
import onnx
from onnx import defs, helper, numpy_helper
from onnx.backend.test.case.node import collect_testcases
from onnx.reference import ReferenceEvaluator
from registries import PACKAGE, build, check_site, check_types

from opwright_runtime import signature_of
from opwright_runtime.errors import UnimplementedError

NOT_PLAIN = (onnx.AttributeProto.GRAPH, onnx.AttributeProto.GRAPHS)
REFUSED = "refused"
MOST_REFUSED_SHARE = 0.02
"""Of the runs at older versions. At a test's own version, a refusal is a failure."""
EXPECTED_FAILURES = {
    "test_training_dropout*": "it wants numpy's random numbers, but ONNX names no generator",
    "test_bernoulli*": "it wants numpy's random numbers, but ONNX names no generator",
    "test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True@*": (
        "it counts what ceil_mode adds as padding, which onnxruntime doesn't"
    ),
    **dict.fromkeys(
        ("test_logsoftmax_small_log_*@1", "test_logsoftmax_small_log_*@11"),
        "only onnxruntime has this version, and it rounds a tiny logarithm to 0",
    ),
}
"""Why, by the pattern of a test's name and version."""
FIRST_VERSIONS = {
    "test_flatten_negative_*": 11,
    "test_gemm_high_rank_*": 29,
    "test_gemm_linear_*": 29,
    "test_gridsample*": 20,
    "test_group_normalization_*": 21,
    "test_hammingwindow*": 29,
    "test_mod_float*_fmod_0*": 28,
    "test_mvn_zero_variance": 29,
}
"""The tests of what a version changed without changing the op's signature."""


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
        except UnimplementedError:
            return REFUSED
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


def on_generated(case, schema, library):
    (node,) = case.model.graph.node

    def run(feeds):
        opset = getattr(library, f"v{schema.since_version}")
        function = opset.dialect.function(node.op_type)
        attrs = {each.name: attr_value(each) for each in node.attribute}
        inputs = []
        for position, name in enumerate(node.input):
            attr = input_as_attr(case, position, schema)
            if attr is None:
                inputs.append(feeds[name] if name else None)
            elif name:
                attrs[attr] = feeds[name].tolist()
        if schema.inputs and schema.inputs[-1].option.name == "Variadic":
            start = len(schema.inputs) - 1
            inputs[start:] = [inputs[start:]]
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


def own_schema(case):
    opset = next(each.version for each in case.model.opset_import if not each.domain)
    return defs.get_schema(case.model.graph.node[0].op_type, opset)


def input_as_attr(case, position, schema):
    """The name of the older schema's attr that became this input, if one did."""
    inputs = own_schema(case).inputs
    name = inputs[min(position, len(inputs) - 1)].name
    is_input = any(each.name == name for each in schema.inputs)
    return name if name in schema.attributes and not is_input else None


def older_schemas(case, history):
    own = own_schema(case)
    firsts = (v for name, v in FIRST_VERSIONS.items() if fnmatchcase(case.name, name))
    versions = range(max(firsts, default=1), own.since_version)
    older = (each for each in history[own.name] if each.since_version in versions)
    return [schema for schema in older if means_the_same(case, schema)]


def means_the_same(case, older):
    """Whether the older schema takes the test's node, and should give its outputs."""
    graph, own = case.model.graph, own_schema(case)
    (node,) = graph.node
    stated = {each.name: attr_value(each) for each in node.attribute}
    shapes = [array_of(value).shape for value in case.data_sets[0][0]]
    if not stated.keys() <= older.attributes.keys():
        return False
    for name, attr in older.attributes.items():
        newer = own.attributes.get(name)
        if newer is None:
            moved = [i for i in range(len(node.input)) if input_as_attr(case, i, older)]
            if attr.required and not moved:
                return False
        elif attr.type != newer.type or (
            name not in stated and attr.default_value != newer.default_value
        ):
            return False
    flattens = own.name.endswith(("Softmax", "Hardmax")) and older.since_version < 13
    if flattens and stated.get("axis") not in (-1, len(shapes[0]) - 1):
        return False
    broadcasts = len(set(shapes)) > 1
    if broadcasts and "broadcast" in older.attributes:
        return False
    kept = [x for i, x in enumerate(node.input) if not input_as_attr(case, i, older)]
    names = zip(kept, own.inputs, older.inputs, strict=False)
    types = {each.name: each.type for each in (*graph.input, *graph.output)}
    return (
        all(new.name == old.name for _, new, old in names)
        and fits(kept, older.inputs, types, older)
        and fits(node.output, older.outputs, types, older)
    )


def fits(names, parameters, types, schema):
    """Whether the schema has a place of the right dtype for each of these values."""
    if parameters and parameters[-1].option.name == "Variadic":
        parameters = [*parameters, *[parameters[-1]] * len(names)]
    bound = {}
    for position, parameter in enumerate(parameters):
        name = names[position] if position < len(names) else ""
        if not name:
            if parameter.option.name == "Single":
                return False
            continue
        code = types[name].tensor_type.elem_type
        dtype = f"tensor({onnx.TensorProto.DataType.Name(code).lower()})"
        is_shared = bound.setdefault(parameter.type_str, dtype) == dtype
        if dtype not in parameter.types or not is_shared:
            return False
    return len(names) <= len(parameters)


def run_all(title, runs, library, may_refuse):
    """Prints what didn't pass, by cause, and returns the number of real failures."""
    causes = defaultdict(list)
    for case, schema in runs:
        label = f"{case.name}@{schema.since_version}"
        cause = failure(case, on_generated(case, schema, library))
        for pattern, reason in EXPECTED_FAILURES.items():
            if cause and cause != REFUSED and fnmatchcase(label, pattern):
                cause = reason
        causes[cause].append(label)
    print(f"  {title}: {len(causes.pop(None, [])):,} of {len(runs):,} pass")
    for cause, labels in causes.items():
        print(f"    {len(labels)}: {cause}\n      {', '.join(labels)}", flush=True)
    allowed = set(EXPECTED_FAILURES.values())
    if may_refuse and len(causes[REFUSED]) <= MOST_REFUSED_SHARE * len(runs):
        allowed.add(REFUSED)
    return sum(len(labels) for cause, labels in causes.items() if cause not in allowed)


def run_node_tests(cases, folder):
    sys.path.insert(0, str(folder / "generated"))
    library = importlib.import_module(PACKAGE)
    history = defaultdict(list)
    for schema in defs.get_all_schemas_with_history():
        if not schema.domain:
            history[schema.name].append(schema)
    own = [(case, own_schema(case)) for case in cases]
    older = [(case, each) for case in cases for each in older_schemas(case, history)]
    failures = run_all("at their own opset", own, library, may_refuse=False)
    return failures + run_all("at older opsets", older, library, may_refuse=True)


def main(scratch):
    print("ONNX, every opset", flush=True)
    folder = scratch / "onnx"
    # The pool's jobs run in other processes, beside the node tests.
    with ThreadPoolExecutor() as pool:
        built = pool.submit(build, folder, "onnx", "--every-opset", "--kernels")
        plain = [case for case in collect_testcases(None) if is_plain(case)]
        cases = [case for case in plain if not failure(case, on_reference(case))]
        print(
            f"  node tests of onnx {onnx.__version__}: {len(plain):,} plain, "
            f"{len(cases):,} of which pass on the reference"
        )
        built.result()
        checks = [pool.submit(check, folder) for check in (check_types, check_site)]
        failures = run_node_tests(cases, folder)
        for check in checks:
            check.result()
    if failures:
        sys.exit(f"{failures} runs of node tests failed")


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # of deprecated ops, and of overflow
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
