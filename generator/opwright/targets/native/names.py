"""Keeps the names in a header apart, and clear of keywords and common macros."""

import re
from collections.abc import Iterable

from ..cpp import cpp_name

# Those of the C library, POSIX, Windows, X11, Python.h and the compilers themselves.
_MACRO_NAMES = """
    assert errno offsetof setjmp stderr stdin stdout va_arg va_copy va_end va_start
    alloca howmany major makedev minor roundup linux unix i386 sun typeof
    math_errhandling st_atime st_ctime st_mtime interface small near far
    NULL EOF BUFSIZ NAN INFINITY HUGE HUGE_VAL DOMAIN OVERFLOW UNDERFLOW SING NDEBUG DEBUG
    TRUE FALSE ERROR IN OUT OPTIONAL CONST VOID DELETE IGNORE INFINITE ABSOLUTE RELATIVE
    MIN MAX WIN32 BYTE_ORDER BIG_ENDIAN LITTLE_ENDIAN CHAR_BIT NZERO NSIG L_tmpnam
    E2BIG EACCES EAGAIN EBADF EBUSY ECHILD EDEADLK EDOM EEXIST EFAULT EFBIG EILSEQ EINTR
    EINVAL EIO EISDIR ELOOP EMFILE EMLINK ENFILE ENODEV ENOENT ENOEXEC ENOMEM ENOSPC
    ENOSYS ENOTDIR ENOTSUP ENOTTY ENXIO EOVERFLOW EPERM EPIPE ERANGE EROFS ESPIPE ESRCH
    ETIME ETIMEDOUT EXDEV SIGABRT SIGFPE SIGILL SIGINT SIGKILL SIGSEGV SIGTERM
    None True False Bool Status Success Always Above Below Complex Convex
"""
_MACROS = frozenset(_MACRO_NAMES.split())
_MACRO_FAMILIES = re.compile(
    r"(?:M|FP|FLT|DBL|LDBL|SEEK|EXIT|LC|CLOCK|OPWRIGHT)_[A-Z0-9_]*[A-Z0-9]"
    r"|(?:U?(?:INT|LONG|LLONG|SHRT|CHAR)\w*|S?SIZE|RAND|PATH|NAME|LINE|TMP)_M(?:IN|AX)"
)
_NAMESPACES = ("std", "opwright")
MEMBERS = ("Attrs", "Args", "Compute")
"""Of each op's struct."""


class CppScope:
    """Hands out names. One that is taken, or can't be used, gains a `_`."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = {*taken}

    def claim(self, wanted: str) -> str:
        name = cpp_name(wanted)
        while name in self._taken or name in _MACROS or _MACRO_FAMILIES.fullmatch(name):
            name += "_"
        self._taken.add(name)
        return name


def type_name(wanted: str, taken: Iterable[str] = ()) -> str:
    """For a struct or a namespace, which must not hide those that headers use."""
    return CppScope([*_NAMESPACES, *MEMBERS, *taken]).claim(wanted)
