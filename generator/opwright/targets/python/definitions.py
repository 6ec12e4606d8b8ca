"""The Python source that declares an op's arguments and rules to the runtime."""

from collections.abc import Mapping

from opwright_runtime.calls.backends import Backend
from opwright_runtime.model.attr import Attr
from opwright_runtime.model.bounds import Bounds
from opwright_runtime.model.declarations import Cases, Require, Rules
from opwright_runtime.model.signature import Arg

from ...resolve.view import ArgView
from .literals import call_of, literal

TREES = "_TREES"
"""An op module's name for the library's parsed expressions."""


def define_arg(view: ArgView, arg: Arg, rt: str) -> str:
    options = {
        "param": view.python_name if view.python_name != view.name else None,
        "shape": arg.shape,
        "shapes": arg.shapes,
        "broadcasts_to": arg.broadcasts_to,
        "values": arg.values,
        "count": view.count,
        "optional": view.optional or None,
        "when": arg.when,
        "mutable": arg.mutable or None,
        "ref": view.ref or None,
    }
    return _call("Arg", [view.name, view.dtype], define_options(options, rt), rt)


def define_attr(attr: Attr, keyword: str, default: str, rt: str) -> str:
    """`default` is the source of the function's own, if it has one."""
    if attr.passable:  # its parameter's default is None, and not the spec's
        default = "" if attr.required else literal(attr.default, rt)
    options = {
        "param": keyword if keyword != attr.name else None,
        "choices": attr.choices and list(attr.choices),
        **attr.bounds._asdict(),
        "length": attr.length,
        "axis_of": attr.axis_of,
        "aliases": list(attr.aliases) or None,
        "deprecated": attr.deprecated,
        "kernel_dtypes": None if attr.kernel_dtypes is None else [*attr.kernel_dtypes],
        "dtype": attr.dtype,
        "passable": attr.passable or None,
    }
    keywords = [f"default={default}"] * bool(default) + define_options(options, rt)
    return _call("Attr", [attr.name, attr.type], keywords, rt)


def define_rules(rules: Rules, rt: str) -> str | None:
    """None for an op that has nothing but patterns of plain names."""
    keys = ("let", "requires", "dynamic", "gradient")
    options = {key: getattr(rules, key) or None for key in keys}
    keywords = define_options(options, rt) + [f"trees={TREES}"] * bool(rules.trees)
    return _call("Rules", [], keywords, rt) if keywords else None


def _call(name: str, arguments: list[object], keywords: list[str], rt: str) -> str:
    return call_of(f"{rt}.{name}", [*(_source(a, rt) for a in arguments), *keywords])


def define_options(options: Mapping[str, object], rt: str) -> list[str]:
    """A keyword argument for each that isn't None."""
    return [f"{k}={_source(v, rt)}" for k, v in options.items() if v is not None]


def _source(value: object, rt: str) -> str:
    if isinstance(value, Cases):
        return _call("Cases", [*value], [], rt)
    if isinstance(value, Bounds):
        return _call("Bounds", [], define_options(value._asdict(), rt), rt)
    if isinstance(value, Backend):
        usual = Backend(value.name)._asdict()
        stated = {k: v for k, v in value._asdict().items() if v != usual[k]}
        return _call("Backend", [value.name], define_options(stated, rt), rt)
    if isinstance(value, Require):
        is_usual = value.raises == Require._field_defaults["raises"]
        raises = define_options({"raises": None if is_usual else value.raises}, rt)
        return _call("Require", [*filter(None, value[:2])], raises, rt)
    if isinstance(value, dict):
        pairs = (f"{literal(k, rt)}: {_source(v, rt)}" for k, v in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list):
        return f"[{', '.join(_source(item, rt) for item in value)}]"
    return literal(value, rt)


def deprecation_mark(note: str | None, rt: str) -> list[str]:
    """The decorator by which type checkers know of a deprecation, if there is one."""
    if note is None:
        return []
    return [f"@{rt}.deprecated({literal(note or 'It should no longer be used.', rt)})"]
