"""The code blocks of an op's page: signatures, the diagram and examples."""

from collections.abc import Sequence
from itertools import zip_longest

from ...resolve.view import ArgView, AttrView, OpView
from ..python.hints import attr_hints, input_hint, result_hint
from ..python.literals import literal
from ..python.parameters import Parameter, declarations
from ..python.view import ExampleView
from .printed import printed
from .view import ExampleEntry

WIDTH = 76
_DTYPE_HINTS = ("DTypeLike", "Sequence[DTypeLike]")


class _PageSpelling:
    """A page imports nothing, so no name in its hints is qualified or renamed."""

    def use(self, name: str) -> str:
        return name

    def runtime(self, name: str) -> str:
        return name


_PAGE = _PageSpelling()


def function_signature(op: OpView) -> str:
    parameters = [
        *declarations(op, _declare),
        *([f"{op.names.rng}: RngLike = None"] if op.random else []),
        f"attrs: {op.class_name}.Attrs | None = None",
    ]
    return call_lines(
        f"def {op.function_name}", parameters, f" -> {result_hint(op, _PAGE)}"
    )


def _declare(parameter: Parameter) -> str:
    entry = parameter.entry
    if isinstance(entry, ArgView):
        hint, default = input_hint(entry, _PAGE), "None"
    else:
        hint, default = hint_of(entry), literal(entry.default, "np")
    return f"{entry.python_name}: {hint}" + f" = {default}" * parameter.has_default


def node_signature(op: OpView) -> str:
    def declare(parameter: Parameter) -> str:
        entry = parameter.entry
        if isinstance(entry, ArgView):
            return f"{op.names.input_fields[entry.name]}={'()' if entry.is_list else 'None'}"
        return op.names.attr_fields[entry.name] + "=..." * (not entry.required)

    parameters = ["graph", *declarations(op, declare), "attrs=None", "name=None"]
    return call_lines(op.class_name, parameters)


def setter_signature(attr: AttrView) -> str:
    return call_lines(f"def {attr.setter}", [f"value: {hint_of(attr)}"], " -> Attrs")


def call_lines(head: str, arguments: Sequence[str], tail: str = "") -> str:
    one_line = f"{head}({', '.join(arguments)}){tail}"
    if len(one_line) <= WIDTH or not arguments:
        return one_line
    return "".join([f"{head}(\n", *(f"    {a},\n" for a in arguments), ")", tail])


def hint_of(attr: AttrView, stored: bool = False) -> str:
    if attr.item_type != "dtype":
        hints = attr_hints(attr, _PAGE, numpy=False)
        return hints.stored if stored else hints.accepted
    # A page lists the dtypes once, since they can run to several lines.
    item, items = ("str", "tuple[str, ...]") if stored else _DTYPE_HINTS
    absent = " | None" if attr.default is None and not attr.required else ""
    return (items if attr.is_list else item) + absent


def diagram(op: OpView) -> str:
    """A box that holds the attrs, with inputs to its left and outputs to its right."""
    left, right = [*map(_label, op.inputs)], [*map(_label, op.outputs)]
    inside = [op.class_name, *(f"· {attr.python_name}" for attr in op.attrs)]
    width = max(map(len, inside))
    margin = max((len(label) + 3 for label in left), default=0)
    lines = [f"{'':{margin}}┌{'─' * (width + 2)}┐"]
    for source, label, result in zip_longest(left, inside, right, fillvalue=""):
        before = f"{source} ─►" if source else ""
        after = f"├─► {result}" if result else "│"
        lines.append(f"{before:>{margin}}│ {label:{width}} {after}")
    lines.append(f"{'':{margin}}└{'─' * (width + 2)}┘")
    return "\n".join(lines)


def _label(arg: ArgView) -> str:
    marks = ("[]" if arg.is_list else "") + ("?" if arg.optional else "")
    return arg.python_name + marks + (" (saved)" if arg.saved else "")


def example_entry(example: ExampleView, doc: str) -> ExampleEntry:
    lines, arguments = [], ""
    for statement in example.statements:
        target = f"{statement.target} = " if statement.target else ""
        call = call_lines(f"{target}ops.{statement.function}", statement.arguments)
        lines += [*statement.setup, call]
        arguments += "".join([*statement.setup, call])
        if statement.raises:
            lines.append(f"# raises {statement.raises}")
        for check in statement.checks:
            lines += printed(check, example.tolerance, WIDTH)
    imports = [i for i in example.imports if f"{i.split()[-1]}." in arguments]
    return ExampleEntry(doc, imports, "\n".join(lines))
