"""What an op's rules say of each name, and where they are silent."""

from ..arrays import dtypes
from ..model.arg import Arg
from ..model.attr import Attr
from ..model.expressions import Access, Constant
from ..model.signature import Signature

_ANY_DTYPE = ("float32", "float64", "float16", "int32")


class Survey:
    def __init__(
        self,
        signature: Signature,
        has_shape_function: bool = False,
        has_backends: bool = False,
    ) -> None:
        self.signature = signature
        self.has_shape_function = has_shape_function
        self._has_backends = has_backends
        found = [m for each in signature.expressions() for m in each.mentions()]
        self.mentioned = {name for name, _ in found}
        self.mentioned.update(a.axis_of for a in signature.passed if a.axis_of)
        self.read = {n for n, m in found if isinstance(m, Access) and m.reads_elements}
        """The inputs whose values a rule reads."""
        # A back end's `when` and the tests' own conditions are among these trees.
        rules, read = signature.rules, signature.reader.expression
        stated = (read(text) for text in rules.trees.keys() - rules.gradient.values())
        parts = (part for expression in stated for part in expression.walk())
        constants = [part.value for part in parts if isinstance(part, Constant)]
        self.numbers = sorted({c for c in constants if type(c) is int and c <= 4096})
        self.texts = sorted({c for c in constants if type(c) is str})

    def in_building_order(self) -> list[Arg]:
        """The inputs, each after those that its rules mention, where that can be."""
        waiting, order = list(self.signature.inputs), []
        lets = self.signature.lets
        needs = {
            arg: {n for each in arg.expressions() for n in each.names(lets)}
            for arg in waiting
        }
        while waiting:
            ready = (
                arg
                for arg in waiting
                if not any(o.name in needs[arg] for o in waiting if o is not arg)
            )
            order.append(next(ready, waiting[0]))
            waiting.remove(order[-1])
        return order

    def is_silent_on(self, arg: Arg) -> bool:
        """Whether no rule tells anything of the input's shape."""
        rules = (arg.shape, arg.shapes, arg.broadcasts_to)
        return rules == (None, None, None) and arg.name not in self.mentioned

    def holds_indices(self, arg: Arg) -> bool:
        """Whether the input's integers count or point at something, and aren't data."""
        attr = self.signature.attrs.get(arg.dtype)
        options = [arg.dtype] if attr is None else attr.choices or ["any"]
        return arg.name in self.read or (
            all(dtypes.kind_of(name) == "int" for name in options)
            and not {"int32", "int64"}.isdisjoint(options)
            and any(other.dtype != arg.dtype for other in self.signature.inputs)
        )

    def dtypes_of(self, attr: Attr) -> list[str]:
        """Those that can be drawn for a dtype attr, float32 first."""
        names = [*(attr.choices or attr.kernel_dtypes or _ANY_DTYPE)]
        if attr.choices is None:
            names += [t for t in self.texts if dtypes.is_name(t) and t not in names]
        if attr.kernel_dtypes is not None and not self._has_backends:
            names = [name for name in names if name in attr.kernel_dtypes]
        return sorted(filter(can_fill, names), key=lambda name: name != "float32")


def can_fill(dtype: str) -> bool:
    return dtypes.kind_of(dtype) != "opaque" and dtypes.is_installed(dtype)
