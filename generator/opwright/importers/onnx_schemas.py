"""Makes a spec of one of ONNX's schemas."""

import inspect
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import onnx
from onnx import defs

from opwright_kernels.onnx.calls import OUTPUT_COUNT, OWN_OUTPUT_COUNT
from opwright_kernels.onnx.links import DEFAULT_DOMAIN

from .draft import Draft, said, short_float, text_or_bytes
from .prose import ONNX, translate

_OURS = "opwright adds this attr, which ONNX's op lacks."
_DTYPES = {
    "float": "float32",
    "double": "float64",
    "sparse_tensor": "sparse",
    "float8e8m0": "float8_e8m0fnu",
    "float6e2m3": "float6_e2m3fn",
    "float6e3m2": "float6_e3m2fn",
    "float4e2m1": "float4_e2m1fn",
}
_ATTR_TYPES = {"FLOAT": "float", "INT": "int", "STRING": "string", "TENSOR": "tensor"}
_NEAREST_ATTR_TYPES = {
    "GRAPH": "func",
    "SPARSE_TENSOR": "tensor",
    "TYPE_PROTO": "dtype",
}
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)(?<=\S)\.\s+(?=[A-Z])")


class Converter:
    def __init__(self, schema: defs.OpSchema) -> None:
        self._schema = schema
        self._draft = Draft(schema.name)
        self._constraints = {c.type_param_str: c for c in schema.type_constraints}
        self._uses = Counter(a.type_str for a in (*schema.inputs, *schema.outputs))
        self._taken = {*self._constraints, *schema.attributes}
        self._attrs: dict[str, Any] = {}
        self._declared: dict[str, str] = {}
        self._minimums: dict[str, int] = {}

    def draft(self, origin: str) -> Draft:
        """`origin` is a sentence that starts the description."""
        schema = self._schema
        inputs = self._arguments("inputs", schema.inputs)
        outputs = self._arguments("outputs", schema.outputs)
        # ONNX keeps attributes in no particular order.
        for name, attribute in sorted(schema.attributes.items()):
            self._attrs[name] = self._attr(name, attribute)
        summary, description = _split_summary(_prose(schema.doc))
        self._draft.document = said(
            name=schema.name,
            summary=summary,
            description=f"{origin}\n\n{description}".strip(),
            inputs=inputs,
            outputs=outputs,
            attrs=self._attrs,
            deprecated=schema.deprecated and {"since": schema.since_version},
            metadata=self._metadata(),
        )
        return self._draft

    def _metadata(self) -> dict[str, Any]:
        schema: Any = self._schema  # onnx's stubs lack some of its members
        determinism = getattr(schema, "node_determinism", None)  # older onnx lacks it
        return said(
            domain=schema.domain or DEFAULT_DOMAIN,
            since_version=schema.since_version,
            experimental=schema.support_level.name == "EXPERIMENTAL",
            function=schema.has_function or schema.has_context_dependent_function,
            determinism=None if determinism is None else _label(determinism.name),
            unused_constraints={
                name: self._constraint(name, "dtype")
                for name in self._constraints
                if not self._uses[name]
            },
        )

    def _arguments(self, section: str, parameters: Sequence[Any]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for parameter in parameters:
            name = parameter.name
            while name in found:
                name += "_"
            if name != parameter.name:
                message = (
                    f"two {section} are named {parameter.name}; this one gains a _"
                )
                self._draft.note((section, name), "approximated", message)
            found[name] = self._argument(section, parameter)
        return found

    def _argument(self, section: str, parameter: Any) -> dict[str, Any]:
        is_list = parameter.option.name == "Variadic"
        metadata = said(
            differentiability=_label(parameter.differentiation_category.name)
        )
        constraint = self._constraints.get(parameter.type_str)
        count = None
        if constraint is None:
            dtype = _dtype(parameter.type_str)
        elif is_list and not parameter.is_homogeneous:
            dtype = self._add_dtype_list(section, parameter)
        elif self._is_fixed(section, constraint):
            dtype = _dtype(constraint.allowed_type_strs[0])
            doc = _prose(constraint.description)
            metadata["constraint"] = said(name=parameter.type_str, doc=doc)
        else:
            dtype = self._add_dtype(section, parameter.type_str)
        if is_list and (constraint is None or parameter.is_homogeneous):
            count = self._add_count(section, parameter)
        return said(
            dtype=dtype,
            count=count,
            optional=parameter.option.name == "Optional",
            doc=_prose(parameter.description),
            metadata=metadata,
        )

    def _is_fixed(self, section: str, constraint: Any) -> bool:
        is_new = constraint.type_param_str not in self._declared
        return (
            section == "outputs" and is_new and len(constraint.allowed_type_strs) == 1
        )

    def _constraint(self, name: str, kind: str, **keys: Any) -> dict[str, Any]:
        constraint = self._constraints[name]
        choices = list(dict.fromkeys(map(_dtype, constraint.allowed_type_strs)))
        doc = _prose(constraint.description)
        return said(type=kind, choices=choices, **keys, doc=doc)

    def _add_dtype(self, section: str, name: str) -> str:
        if name not in self._declared:
            is_free = name not in self._schema.attributes
            attr = self._declared[name] = name if is_free else self._free(name)
            is_passed = section == "outputs"
            self._attrs[attr] = self._constraint(name, "dtype", optional=is_passed)
            if is_passed:
                self._note_added(attr, "the dtype of an output")
        return self._declared[name]

    def _add_dtype_list(self, section: str, parameter: Any) -> str:
        constraint: str = parameter.type_str
        name = constraint
        is_shared = self._uses[name] > 1 or name in self._schema.attributes
        if is_shared:  # the lists differ in their lengths and dtypes
            name = self._free(f"{parameter.name.rstrip('.')}_types")
        self._attrs[name] = self._constraint(
            constraint,
            "list(dtype)",
            minimum=parameter.min_arity or None,
            optional=section == "outputs",
        ) | said(metadata=is_shared and {"constraint": constraint})
        if section == "outputs":
            self._note_added(name, f"the dtypes of {parameter.name}")
        return name

    def _add_count(self, section: str, parameter: Any) -> str:
        is_passed, least = section == "outputs", parameter.min_arity
        if is_passed and OWN_OUTPUT_COUNT in self._schema.attributes:
            self._minimums[OWN_OUTPUT_COUNT] = least
            return OWN_OUTPUT_COUNT
        name = self._free(OUTPUT_COUNT if is_passed else "N")
        self._attrs[name] = said(
            type="int",
            optional=is_passed,
            minimum=least,
            doc=not is_passed and f"The number of tensors in `{parameter.name}`.",
        )
        if is_passed:
            self._note_added(name, f"the length of {parameter.name}")
        return name

    def _free(self, name: str) -> str:
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name

    def _note_added(self, name: str, what: str) -> None:
        attr = self._attrs[name]
        attr["doc"] = f"{_OURS} It is {what}. {attr.get('doc', '')}".strip()
        attr["metadata"] = {**attr.get("metadata", {}), "added": True}
        message = f"no input gives {what}, so the optional attr {name} stands for it"
        self._draft.note(("attrs", name), "attr-added", message)

    def _attr(self, name: str, attribute: Any) -> dict[str, Any]:
        onnx_type = attribute.type.name
        item = onnx_type.removesuffix("S")
        kind = _ATTR_TYPES.get(item) or _NEAREST_ATTR_TYPES[item]
        entry: dict[str, Any] = {"type": kind if item == onnx_type else f"list({kind})"}
        metadata = {}
        if item not in _ATTR_TYPES:
            metadata["type"] = onnx_type
            message = f"attr {name} is a {onnx_type}; the nearest is {entry['type']}"
            self._draft.note(("attrs", name), "approximated", message)
        default = attribute.default_value
        if default.type and kind in ("float", "int", "string"):
            entry["default"] = _value(onnx.helper.get_attribute_value(default))
        elif not attribute.required:
            entry["optional"] = True
            if default.type:
                metadata["default"] = str(default)
                message = f"the default of attr {name} is only in its metadata"
                self._draft.note(("attrs", name), "approximated", message)
        return entry | said(
            minimum=self._minimums.get(name),
            doc=_prose(attribute.description),
            metadata=metadata,
        )


def _value(value: object) -> object:
    if isinstance(value, list):
        return list(map(_value, value))
    if isinstance(value, bytes):
        return text_or_bytes(value)
    return short_float(value) if isinstance(value, float) else value


def _dtype(type_str: str) -> str:
    """`seq(tensor(float))` is `seq(float32)`."""
    bare = re.sub(r"\btensor\((\w+)\)", r"\1", type_str)
    named = re.sub(r"\w+", lambda word: _DTYPES.get(word[0], word[0]), bare)
    return re.sub(r", *", ", ", re.sub(r"\bfloat8e", "float8_e", named))


def _label(member: str) -> str | None:
    return None if member == "Unknown" else member.lower().replace("non", "non-")


def _prose(text: str | None) -> str:
    """Without the indent and stray spaces of the C++ source that it comes from."""
    tidy = re.sub(r" +$", "", inspect.cleandoc(text or ""), flags=re.MULTILINE)
    return translate(tidy.strip(), ONNX)


def _split_summary(doc: str) -> tuple[str, str]:
    """The first sentence, and the rest."""
    paragraph = re.split(r"\n(?=\n|```|[*-] )", doc, maxsplit=1)[0]
    found = _SENTENCE_END.search(paragraph)
    end = found.start() + 1 if found else len(paragraph)
    return " ".join(doc[:end].split()), doc[end:].lstrip(" ").lstrip("\n")
