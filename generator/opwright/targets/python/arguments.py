"""The Python source for an op's inputs, outputs and attrs."""

from ...resolve.identifiers import Scope
from ...resolve.view import ArgView, AttrView, OpView, extend
from . import docstrings
from .definitions import define_arg, define_attr, deprecation_mark
from .hints import attr_hints, input_hint, output_hint, tensor_hint
from .imports import Imports
from .literals import literal
from .parameters import Parameter, parameters_of
from .view import PythonArg, PythonAttr


class Arguments:
    """Resolving notes what the module must import, and the constants that it needs."""

    def __init__(self, op: OpView, imports: Imports) -> None:
        self._op = op
        self._imports = imports
        self._rt = imports.rt
        self._constant_names = Scope()
        self.constants: list[str] = []
        inputs = (p for p in parameters_of(op) if isinstance(p.entry, ArgView))
        self._declarations = {p.entry.name: self.declare(p) for p in inputs}
        self.inputs = list(map(self._input, op.inputs))
        self.outputs = list(map(self._output, op.outputs))
        self.attrs = {attr.name: self._attr(attr) for attr in op.all_attrs}

    def declare(self, parameter: Parameter) -> str:
        """As the function declares it."""
        entry, default = parameter.entry, "None"
        if isinstance(entry, ArgView):
            hint = input_hint(entry, self._imports)
        else:
            hint, default = (
                self.attrs[entry.name].hint,
                self.attrs[entry.name].default_literal,
            )
        return f"{entry.python_name}: {hint}" + f" = {default}" * parameter.has_default

    def declare_for_node(self, parameter: Parameter) -> str:
        """A node's inputs may be left empty, so all that can follow one has a default."""
        entry = parameter.entry
        if isinstance(entry, ArgView):
            return next(a.node_parameter for a in self.inputs if a.name == entry.name)
        attr = self.attrs[entry.name]
        default = attr.default_literal or f"{self._rt}.REQUIRED" * parameter.by_position
        return f"{attr.field}: {attr.hint}" + (default and f" = {default}")

    def _input(self, arg: ArgView) -> PythonArg:
        field = self._op.names.input_fields[arg.name]
        sequence = self._imports.use("Sequence") if arg.is_list else None
        node_hint = tensor_hint(f"{self._rt}.Source | None", sequence)
        return self._arg(
            arg,
            field=field,
            hint=input_hint(arg, self._imports),
            node_hint=node_hint,
            parameter=self._declarations[arg.name],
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
        return extend(
            arg,
            PythonArg,
            key=literal(arg.name, self._rt),
            definition=define_arg(arg, self._rt),
            **source,
        )

    def _attr(self, attr: AttrView) -> PythonAttr:
        name, names = attr.name, self._op.names
        is_passed = name in names.attr_params
        stored, accepted = attr_hints(attr, self._imports) if is_passed else ("", "")
        default = "" if attr.required else self._default(attr)
        declared = self._op.spec.signature.attrs[name]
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
            setter_decorators=deprecation_mark(attr.deprecated, self._rt),
            setter_docstring=attr.setter and docstrings.for_setter(self._op, attr),
            definition=define_attr(
                declared, names.kernel_keywords[name], default, self._rt
            ),
        )

    def _default(self, attr: AttrView) -> str:
        source = literal(attr.default, self._rt)
        if attr.item_type != "tensor" or attr.default is None:
            return source
        constant = self._constant_names.claim(f"_DEFAULT_{attr.python_name.upper()}")
        self.constants.append(f"{constant} = {source}")
        return constant
