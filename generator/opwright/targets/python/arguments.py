"""The Python source for an op's inputs, outputs and attrs."""

from collections.abc import Mapping

from ...resolve.identifiers import Scope
from ...resolve.view import ArgView, AttrView, OpView, extend
from . import docstrings
from .hints import attr_hints, input_hint, input_parameters, output_hint, tensor_hint
from .imports import Imports
from .literals import call_of, literal
from .view import PythonArg, PythonAttr


class Arguments:
    """Resolving notes what the module must import, and the constants that it needs."""

    def __init__(self, op: OpView, imports: Imports) -> None:
        self._op = op
        self._imports = imports
        self._rt = imports.rt
        self._constant_names = Scope()
        self.constants: list[str] = []
        self.inputs = list(map(self._input, op.inputs, input_parameters(op, imports)))
        self.outputs = list(map(self._output, op.outputs))
        self.attrs = {attr.name: self._attr(attr) for attr in op.all_attrs}

    def _input(self, arg: ArgView, parameter: str) -> PythonArg:
        field = self._op.names.input_fields[arg.name]
        sequence = self._imports.use("Sequence") if arg.is_list else None
        node_hint = tensor_hint(f"{self._rt}.Source | None", sequence)
        return self._arg(
            arg,
            field=field,
            hint=input_hint(arg, self._imports),
            node_hint=node_hint,
            parameter=parameter,
            node_parameter=f"{field}: {node_hint} = {'()' if sequence else 'None'}",
        )

    def _output(self, arg: ArgView) -> PythonArg:
        container = self._imports.use("list") if arg.is_list else None
        return self._arg(
            arg,
            field=arg.python_name,
            hint=output_hint(self._op, arg, self._imports),
            node_hint=tensor_hint(f"{self._rt}.Output", container),
            parameter="",
            node_parameter="",
        )

    def _arg(self, arg: ArgView, **source: str) -> PythonArg:
        options = {
            "param": arg.python_name if arg.python_name != arg.name else None,
            "shape": arg.shape,
            "count": arg.count,
            "optional": arg.optional or None,
            "ref": arg.ref or None,
        }
        return extend(
            arg,
            PythonArg,
            key=literal(arg.name, self._rt),
            definition=self._definition("Arg", arg.name, arg.dtype, options),
            **source,
        )

    def _attr(self, attr: AttrView) -> PythonAttr:
        name, names = attr.name, self._op.names
        is_passed = name in names.attr_params
        stored, accepted = attr_hints(attr, self._imports) if is_passed else ("", "")
        default = "" if attr.required else self._default(attr)
        keyword, declared = (
            names.kernel_keywords[name],
            self._op.spec.signature.attrs[name],
        )
        declared_default = default
        if declared.passable:  # its parameter's default is None, and not the spec's
            declared_default = (
                "" if declared.required else literal(declared.default, self._rt)
            )
        options = {
            "param": keyword if keyword != name else None,
            "choices": attr.choices and list(attr.choices),
            "minimum": attr.minimum,
            "kernel_dtypes": (
                None if attr.kernel_dtypes is None else list(attr.kernel_dtypes)
            ),
            "dtype": declared.dtype,
            "passable": declared.passable or None,
        }
        return extend(
            attr,
            PythonAttr,
            key=literal(name, self._rt),
            field=names.attr_fields.get(name, ""),
            attrs_field=names.attrs_fields.get(name, ""),
            attrs_keyword=names.attrs_keywords.get(name, ""),
            stored_hint=stored,
            hint=accepted,
            default_literal=default,
            setter_docstring=attr.setter and docstrings.for_setter(attr),
            definition=self._definition(
                "Attr", name, attr.type, options, declared_default
            ),
        )

    def _default(self, attr: AttrView) -> str:
        source = literal(attr.default, self._rt)
        if attr.item_type != "tensor" or attr.default is None:
            return source
        constant = self._constant_names.claim(f"_DEFAULT_{attr.python_name.upper()}")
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
