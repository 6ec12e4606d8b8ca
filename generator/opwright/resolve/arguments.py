"""Resolves an op's inputs, outputs and attrs."""

from collections.abc import Iterator, Mapping

from opwright_runtime.attr_types import Attr

from ..spec.model import ArgSpec
from ..spec.source import Spec
from . import docstrings
from .hints import attr_hints, tensor_hint
from .imports import Imports
from .literals import call_of, literal
from .names import Scope
from .naming import OpNames
from .view import ArgView, AttrView


class Arguments:
    """Resolving notes what the module must import, and the constants that it needs."""

    def __init__(self, spec: Spec, names: OpNames, imports: Imports) -> None:
        self._op = spec.op
        self._names = names
        self._imports = imports
        self._rt = imports.rt
        self._constant_names = Scope()
        self.constants: list[str] = []
        self.inputs = list(self._inputs())
        self.outputs = [self._output(*item) for item in spec.op.outputs.items()]
        self.attrs = [self._attr(attr) for attr in spec.signature.attrs.values()]

    def _inputs(self) -> Iterator[ArgView]:
        args = list(self._op.inputs.items())
        last_required = max(
            (i for i, (_, a) in enumerate(args) if not a.optional), default=-1
        )
        for index, (name, arg) in enumerate(args):
            param, field = (
                self._names.input_params[name],
                self._names.input_fields[name],
            )
            sequence = self._imports.use("Sequence") if self._op.is_list(arg) else None
            hint = tensor_hint(f"{self._rt}.TensorLike", sequence, arg.optional)
            node_hint = tensor_hint(f"{self._rt}.Source | None", sequence)
            yield self._arg(
                name,
                arg,
                python_name=param,
                field=field,
                hint=hint,
                node_hint=node_hint,
                parameter=f"{param}: {hint}{' = None' if index > last_required else ''}",
                node_parameter=f"{field}: {node_hint} = {'()' if sequence else 'None'}",
            )

    def _output(self, name: str, arg: ArgSpec) -> ArgView:
        field = self._names.outputs[name]
        container = self._imports.use("list") if self._op.is_list(arg) else None
        may_be_absent = arg.optional or self._op.role == "switch"
        array = f"{self._rt}.Array{' | None' if may_be_absent else ''}"
        return self._arg(
            name,
            arg,
            python_name=field,
            field=field,
            hint=tensor_hint(array, container),
            node_hint=tensor_hint(f"{self._rt}.Output", container),
            parameter="",
            node_parameter="",
        )

    def _arg(self, name: str, arg: ArgSpec, **python: str) -> ArgView:
        options = {
            "param": python["python_name"] if python["python_name"] != name else None,
            "shape": arg.shape,
            "count": arg.count,
            "optional": arg.optional or None,
            "ref": arg.ref or None,
        }
        return ArgView(
            name=name,
            doc=arg.doc.strip(),
            dtype=arg.dtype,
            shape=arg.shape,
            count=arg.count,
            is_list=self._op.is_list(arg),
            optional=arg.optional,
            ref=arg.ref,
            metadata=arg.metadata,
            key=literal(name, self._rt),
            definition=self._definition("Arg", name, arg.dtype, options),
            **python,
        )

    def _attr(self, attr: Attr) -> AttrView:
        name, names, source = attr.name, self._names, self._op.attrs[attr.name]
        param = names.attr_params.get(name, name)
        is_passed = name in names.attr_params
        stored, accepted = attr_hints(attr, self._imports) if is_passed else ("", "")
        default = "" if attr.required else self._default(attr, param)
        options = {
            "param": param if param != name else None,
            "choices": attr.choices and list(attr.choices),
            "minimum": attr.minimum,
            "kernel_dtypes": (
                None if attr.kernel_dtypes is None else list(attr.kernel_dtypes)
            ),
            "dtype": attr.dtype,
        }
        setter = names.setters.get(name, "")
        return AttrView(
            name=name,
            python_name=param,
            doc=source.doc.strip(),
            type=attr.type,
            item_type=attr.item_type,
            is_list=attr.is_list,
            required=attr.required,
            default=None if attr.required else attr.default,
            choices=attr.choices,
            minimum=attr.minimum,
            kernel_dtypes=attr.kernel_dtypes,
            setter=setter,
            metadata=source.metadata,
            key=literal(name, self._rt),
            field=names.attr_fields.get(name, ""),
            attrs_field=names.attrs_fields.get(name, ""),
            attrs_keyword=names.attrs_keywords.get(name, ""),
            stored_hint=stored,
            hint=accepted,
            default_literal=default,
            setter_docstring=setter
            and docstrings.for_setter(param, source.doc, attr.default),
            definition=self._definition("Attr", name, attr.type, options, default),
        )

    def _default(self, attr: Attr, param: str) -> str:
        source = literal(attr.default, self._rt)
        if attr.item_type != "tensor" or attr.default is None:
            return source
        constant = self._constant_names.claim(f"_DEFAULT_{param.upper()}")
        self.constants.append(f"{constant} = {source}")
        return constant

    def _definition(
        self,
        cls: str,
        name: str,
        kind: str,
        options: Mapping[str, object],
        default: str = "",
    ) -> str:
        rt = self._rt
        arguments = [literal(name, rt), literal(kind, rt)]
        if default:
            arguments.append(f"default={default}")
        arguments += (
            f"{k}={literal(v, rt)}" for k, v in options.items() if v is not None
        )
        return call_of(f"{rt}.{cls}", arguments)
