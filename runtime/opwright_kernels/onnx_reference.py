"""Runs imported ONNX ops on `onnx.reference`, the implementation in the onnx package.

A spec links to `opwright_kernels.onnx_reference:ai_onnx.Softmax.v13`: the domain with
`_` for each dot, the op, and the opset that brought its schema.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import filterfalse
from types import SimpleNamespace
from typing import Any

import numpy as np
from onnx import AttributeProto, defs, helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from opwright_runtime import KernelContext
from opwright_runtime.errors import InvalidArgumentError, UnimplementedError

DEFAULT_DOMAIN = "ai.onnx"
OUTPUT_COUNT = "output_count"
"""The attr that the importer adds where only a node tells how many outputs it has."""
OWN_OUTPUT_COUNT = "num_outputs"

_PLAIN_ATTRS = ("FLOAT", "INT", "STRING", "TENSOR")


def link_to(schema: defs.OpSchema) -> str:
    return f"{__name__}:{_domain(schema)}.{schema.name}.v{schema.since_version}"


def _domain(schema: defs.OpSchema) -> str:
    return (schema.domain or DEFAULT_DOMAIN).replace(".", "_")


@cache
def _domains() -> dict[str, SimpleNamespace]:
    histories = defaultdict(list)
    for schema in defs.get_all_schemas_with_history():
        histories[_domain(schema), schema.name].append(schema)
    domains: dict[str, SimpleNamespace] = defaultdict(SimpleNamespace)
    for (domain, name), history in histories.items():
        kernels = {f"v{each.since_version}": _Kernel(each, history) for each in history}
        setattr(domains[domain], name, SimpleNamespace(**kernels))
    return domains


def __getattr__(name: str) -> SimpleNamespace:
    if name not in _domains():
        raise AttributeError(f"the installed onnx has no domain {name!r}")
    return _domains()[name]


class _Kernel:
    def __init__(self, schema: defs.OpSchema, history: Sequence[defs.OpSchema]) -> None:
        self._schema: Any = schema  # onnx's stubs lack some of its members
        self._history = history

    def __call__(self, /, *entries: Any, **attrs: Any) -> Any:
        if entries and isinstance(entries[0], KernelContext):  # the op draws at random
            entries = entries[1:]
        lists = (entry if isinstance(entry, list) else [entry] for entry in entries)
        inputs = [_to_onnx(array) for arrays in lists for array in arrays]
        while inputs and inputs[-1] is None:
            inputs.pop()
        node = self._node(inputs, attrs)
        graph = helper.make_graph([node], node.op_type, [], [])
        opsets = {
            "": defs.onnx_opset_version(),
            node.domain: self._schema.since_version,
        }
        with _refusing(unimplemented=(RuntimeError,)):
            (implementation,) = ReferenceEvaluator(graph, opsets).rt_nodes_
        with _refusing(unimplemented=(NotImplementedError, ImportError)):
            results = implementation.run(*inputs)
        return self._grouped([*map(_from_onnx, results)])

    def _node(self, inputs: Sequence[Any], attrs: Mapping[str, Any]) -> Any:
        """The node asks for every optional output, since a call can't say which."""
        schema = self._schema
        count = attrs.get(OUTPUT_COUNT) or attrs.get(OWN_OUTPUT_COUNT)
        node = helper.make_node(
            schema.name,
            ["" if array is None else f"x{i}" for i, array in enumerate(inputs)],
            [f"y{i}" for i in range(count or len(schema.outputs))],
            domain=schema.domain,
        )
        node.attribute.extend(filterfalse(self._is_implied, self._attributes(attrs)))
        return node

    def _attributes(self, attrs: Mapping[str, Any]) -> Iterator[AttributeProto]:
        schema = self._schema
        declared = schema.attributes
        ours = {OUTPUT_COUNT, *(c.type_param_str for c in schema.type_constraints)}
        for keyword, value in attrs.items():
            name = keyword.rstrip("_")  # which it gained if an input has its name
            if name not in declared:
                if value is None or name in ours or name.endswith("_types"):
                    continue
                raise UnimplementedError(f"ONNX's {schema.name} has no attr {keyword}")
            kind = declared[name].type
            if value is None:
                continue
            if kind.name.removesuffix("S") not in _PLAIN_ATTRS:
                raise UnimplementedError(f"{name} is a {kind.name}, which can't be run")
            if kind.name == "TENSOR":
                value = numpy_helper.from_array(_to_onnx(value))
            yield helper.make_attribute(name, value, attr_type=int(kind))

    def _is_implied(self, attribute: AttributeProto) -> bool:
        """Whether it has the default of each schema of the op that declares it.

        The reference may run another opset's code, which refuses an attr that it lacks
        and fills in its own defaults.
        """
        name, value = attribute.name, helper.get_attribute_value(attribute)
        declared = (each.attributes.get(name) for each in self._history)
        return all(
            helper.get_attribute_value(each.default_value) == value
            for each in declared
            if each is not None
        )

    def _grouped(self, results: list[Any]) -> Any:
        outputs = self._schema.outputs
        if outputs[-1].option.name == "Variadic":
            results = [*results[: len(outputs) - 1], results[len(outputs) - 1 :]]
        results += [None] * (len(outputs) - len(results))
        return results[0] if len(outputs) == 1 else tuple(results[: len(outputs)])


def _to_onnx(array: Any) -> Any:
    if array is not None and array.dtype.names:
        raise UnimplementedError(f"only tensors can be run, not {array.dtype.names[0]}")
    if array is None or array.dtype != object:
        return array
    return _each(array, lambda text: text.decode(errors="surrogateescape"))


def _from_onnx(result: Any) -> Any:
    if not isinstance(result, np.ndarray):
        raise UnimplementedError("only tensors can be run, not sequences or maps")
    if result.dtype.kind not in "OU":
        return result
    return _each(result, lambda text: text.encode(errors="surrogateescape"))


def _each(texts: Any, convert: Any) -> Any:
    return np.array([*map(convert, texts.flat)], object).reshape(texts.shape)


@contextmanager
def _refusing(unimplemented: tuple[type[Exception], ...]) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except unimplemented as error:
        raise UnimplementedError(_refusal(error)) from error
    except Exception as error:  # it has no class of its own for a bad argument
        raise InvalidArgumentError(_refusal(error)) from error


def _refusal(error: BaseException) -> str:
    # It wraps a TypeError in one that only lists the arguments' Python types.
    cause = error.__cause__ or error
    first_line = str(cause).strip().partition("\n")[0]
    return f"ONNX's reference raised {type(cause).__name__}: {first_line}"
