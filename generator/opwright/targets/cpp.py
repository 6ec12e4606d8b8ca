"""C++17 source for names, comments and attr values."""

import math

import numpy as np

from opwright_runtime import Func

from ..diagnostics import printable
from ..resolve.identifiers import identifier

_KEYWORDS = """
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t
    char16_t char32_t class co_await co_return co_yield compl concept const const_cast
    consteval constexpr constinit continue decltype default delete do double
    dynamic_cast else enum explicit export extern false float for friend goto if inline
    int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private
    protected public register reinterpret_cast requires return short signed sizeof
    static static_assert static_cast struct switch template this thread_local throw true
    try typedef typeid typename union unsigned using virtual void volatile wchar_t while
    xor xor_eq
"""
_RESERVED = frozenset(_KEYWORDS.split())


def cpp_name(name: str) -> str:
    name = identifier(name)
    return f"{name}_" if name in _RESERVED else name


def comment(text: str, prefix: str) -> str:
    """Each line of `text` after `prefix`, and ended."""
    # In C, a backslash at the end of a line makes a comment of the next line too.
    lines = (prefix + printable(line.expandtabs()) for line in text.splitlines())
    return "".join(line.rstrip("\\ ") + "\n" for line in lines)


def cpp_literal(value: object, float_type: str = "double") -> str:
    if float_type not in ("float", "double"):
        raise ValueError(f"cpp_literal takes 'float' or 'double', got {float_type!r}")
    match value:
        case None:
            return "std::nullopt"
        case bool():
            return "true" if value else "false"
        case int():
            # Its digits alone are too large for any signed type.
            return "INT64_MIN" if value == -(2**63) else str(value)
        case float():
            return _float(value, float_type)
        case str():
            return _string(value.encode(errors="surrogateescape"))
        case Func():
            return cpp_literal(value.name)
        case list() | tuple():
            return f"{{{', '.join(cpp_literal(item, float_type) for item in value)}}}"
    raise TypeError(f"C++ has no literal for {value!r}")


def _float(value: float, float_type: str) -> str:
    if float_type == "float":
        # Compilers warn of a literal that is out of the type's range.
        with np.errstate(over="ignore"):
            value = float(str(np.float32(value)))
    limits = f"std::numeric_limits<{float_type}>"
    if math.isnan(value):
        return f"{limits}::quiet_NaN()"
    if math.isinf(value):
        return f"{'-' if value < 0 else ''}{limits}::infinity()"
    return f"{value}{'f' if float_type == 'float' else ''}"


def _string(data: bytes) -> str:
    # Octal escapes end after three digits, so no byte can run into the next.
    text = "".join(
        chr(byte) if 32 <= byte < 127 and byte not in b'"?\\' else f"\\{byte:03o}"
        for byte in data
    )
    return f'std::string("{text}", {len(data)})' if 0 in data else f'"{text}"'
