"""Changes to the keys that state rules, in the form of `test_rules.CASES`."""


def op(x="shape: [N, M]", y="", z="", attrs="", more=""):
    x, y, z = (f"{{dtype: int32, {keys}}}" for keys in (x, y, z))
    return (
        f"inputs: {{x: {x}, y: {y}}}\noutputs: {{z: {z}}}\nattrs: {{{attrs}}}\n{more}"
    )


def shaped(x, y="null", z="null", **keys):
    return op(*(f"shape: {shape}" for shape in (x, y, z)), **keys)


def needs(*conditions, let="", **keys):
    lines = "".join(f"\n  - {condition}" for condition in conditions)
    return op(more=f"let: {{{let}}}\nrequires:{lines}", **keys)


def attr(keys, name="a"):
    return op(attrs=f"{name}: {{{keys}}}")


def values(bounds, x="[N, M]"):
    return op(f"shape: {x}", f"values: {{{bounds}}}")


def when(condition):
    return op(z=f"optional: true, when: {condition}", attrs="a: {type: bool}")


def dynamic(maximum, name="K"):
    return op(z=f"shape: [{name}]", more=f"dynamic: {{{name}: {{maximum: {maximum}}}}}")


def positional(names, a="", y=""):
    return op(y=y, attrs=f"a: {{type: int, {a}}}", more=f"positional: {names}")


def cases(first, second="[N, C, _]", z="[N, C]"):
    return shaped(f"{{by: a, cases: {{p: {first}, q: {second}}}}}", z=z, attrs=LAYOUT)


KERNEL = "kernel: a:reference"


def compiled(dtypes):
    return backend(f"native: a.h, dtypes: [{dtypes}]", "attrs: {T: {type: dtype}}")


def backend(keys, kernel=KERNEL):
    return f"backends: {{fast: {{{keys}}}}}\n{kernel}"


def gradient(formulas):
    x = "{dtype: float32}"
    return f"inputs: {{x: {x}}}\noutputs: {{z: {x}, w: {x}}}\ngradient: {{{formulas}}}"


def by(flag):
    shape = f"{{by: {flag}, cases: {{true: [N], false: []}}}}"
    return shaped(shape, attrs="a: {type: bool}")


def listed(shapes="null", inputs="null", count=""):
    xs = f"{{dtype: int32, count: L, shapes: {inputs}}}"
    zs = f"{{dtype: int32, count: L, shapes: {shapes}}}"
    attrs = f"attrs: {{L: {{type: int, {count}}}}}"
    return f"inputs: {{x: {{dtype: int32}}, xs: {xs}}}\noutputs: {{zs: {zs}}}\n{attrs}"


def ranks(cases):
    return shaped(f"{{by: x.rank, cases: {{{cases}}}}}", z="[N]")


def in_place(formula):
    tensors = (
        "inputs: {x: {dtype: float32, mutable: true}}\noutputs: {z: {dtype: float32}}"
    )
    return f"{tensors}\ngradient: {{x: {formula}}}"


def dtyped(choices, *conditions):
    attrs = f"attrs: {{T: {{type: dtype, choices: [{choices}]}}}}"
    return (
        f"inputs: {{x: {{dtype: T, shape: [N]}}}}\n{attrs}\nrequires: {[*conditions]}"
    )


def only(when, small="N < 1"):
    keys = backend(f"kernel: 'a:b', when: {when}", "")
    return op(more=f"{keys}\nlet: {{small: {small}}}")


UNHANDLED = "{that: N < 9, raises: UnimplementedError}"
LAYOUT = "a: {type: string, choices: [p, q], default: p}"
AXIS = "a: {type: int, axis_of: x}"
FLOAT = "a: {type: float}"
FUNCTION = "shape_function: k:f"
SHAPES = "shape-narrowed", "shape-widened"
CONDITIONS = "condition-narrowed", "condition-widened"
VALUES = "values-narrowed", "values-widened"
SAYS_MORE = "shape-rule-changed", "shape-undecided"
NARROWED = "condition-narrowed", "condition-undecided"
CONTRADICTED = "output-shape-changed", None
SAME = "", None

RULE_CASES = [
    # Leading axes
    (shaped("[N]", z="[..., 1]"), shaped("[N]", z="[N]"), "shape-undecided", None),
    (shaped("[...]", z="[]"), shaped("[...]", z="[...]"), *CONTRADICTED),
    # Runs, expressions and text
    (shaped("null"), shaped("[B..., N]"), *SHAPES),
    (shaped("[..., N]"), shaped("[B..., N]"), *SAME),
    (shaped("[B..., N]", "[B...]"), shaped("[A..., K]", "[A...]"), *SAME),
    (shaped("[A...]", "[B...]"), shaped("[B...]", "[B...]"), *SHAPES),
    (shaped("[...]", "[...]", "[...]"), shaped("[B...]", "[B...]", "[B...]"), "shape-narrowed shape-undecided", "shape-widened"),
    (shaped("[N, S...]", z="[N]"), shaped("[S..., N]", z="[N]"), *CONTRADICTED),
    (shaped("[D]"), shaped("[2*D]"), *SHAPES),
    (shaped("[2*D]"), shaped("[4*D]"), "shape-narrowed", "shape-undecided"),
    (shaped("[K + 999]"), shaped("[K + 1000]"), "shape-narrowed", "shape-undecided"),
    (shaped("[2*D]"), shaped("[(E) * 2]"), *SAME),
    (shaped("[N, M]", z="[N*M]"), shaped("[N, M]", z="[N+M]"), *CONTRADICTED),
    (shaped("[N, M]", z="[N // 2]"), shaped("[A, B]", z="[(A)//2]"), *SAME),
    (shaped("[2*D]", z="[D // 3]"), shaped("[2*E]", z="[E // 3]"), *SAME),
    (shaped("[N]", z="[N // 2]"), shaped("[N]", z="[(N + 1) // 2]"), *CONTRADICTED),
    (shaped("[N]", z="[N]"), shaped("[N]", z="['min(N, 5000)']"), *CONTRADICTED),
    (shaped("[N]", z="[N // 2]"), shaped("[N]", z="[N - (N + 1) // 2]"), "shape-undecided", None),
    (shaped("[N]", z="[_]"), shaped("[N]", z="[N // 2]"), *SAYS_MORE),
    (shaped("[N]", "[_]"), shaped("[N]", "[N // 2]"), *SHAPES),
    (shaped("[N]", "[N // 2]"), shaped("[N]", "[N - (N + 1) // 2]"), "shape-undecided", None),
    (shaped("[B..., N]", z="[B..., N]"), shaped("[B..., N]", z="x.shape"), *SAME),
    (shaped("[B..., N]", z="x.shape"), shaped("[B..., N]", z="'x.shape[:-1]'"), *CONTRADICTED),
    (shaped("null"), shaped("null", "x.shape"), *SHAPES),
    (shaped("[B...]", "[B...]"), shaped("null", "x.shape"), *SAME),
    (shaped("null", "[]", "[y.value]"), shaped("null", "[]", "[y.value + 1]"), *CONTRADICTED),
    (shaped("null", z="'remove(x.shape, a)'", attrs=AXIS), shaped("null", z="'x.shape[:a]'", attrs=AXIS), *CONTRADICTED),
    (shaped("[N]", z="[h]", more="let: {h: N // 2}"), shaped("[N]", z="[h]", more="let: {h: N // 3}"), *CONTRADICTED),
    (shaped("[N]", z="[h]", more="let: {h: N // 2}"), shaped("[N]", z="[N // 2]"), *SAME),
    # Cases, shapes and broadcasts_to
    (cases("[N, _, C]"), cases("[A, _, B]", "[A, B, _]", "[A, B]"), *SAME),
    (cases("[N, _, C]"), cases("[N, 3, C]"), *SHAPES),
    (cases("[N, _, C]"), cases("[N, C, _]"), *CONTRADICTED),
    (shaped("[N, _, C]", z="[N, C]"), cases("[N, _, C]"), "optional-attr-added", "attr-removed output-shape-changed"),
    (listed(), listed("'[t.shape for t in xs]'"), *SAYS_MORE),
    (listed("'[t.shape for t in xs]'"), listed("'[u.shape for u in xs]'"), *SAME),
    (listed("'[t.shape for t in xs]'"), listed("'[x.shape for t in xs]'"), *CONTRADICTED),
    (listed(), listed(inputs="'[x.shape] * L'"), *SHAPES),
    (op(), op(y="broadcasts_to: [N, M]"), *SHAPES),
    (op(y="broadcasts_to: [N, M]"), op(y="broadcasts_to: [M]"), "shape-narrowed", "shape-undecided"),
    (op(y="broadcasts_to: [N, M]"), op(y="shape: [N, M]"), *SHAPES),
    (op(y="broadcasts_to: [N, M]"), op("shape: [A, B]", "broadcasts_to: [A, B]"), *SAME),
    # Conditions
    (needs(), needs("N > 0"), *CONDITIONS),
    (needs("N > 1"), needs("N > 2"), *CONDITIONS),
    (needs("N <= 70000"), needs("N < 70000"), *CONDITIONS),
    (needs("N >= M"), needs("N > M"), *NARROWED),
    (needs("N % 2 == 0"), needs("N % 4 == 0"), *NARROWED),
    (needs("N in (1, 2, 3)"), needs("N in (2, 1)"), *CONDITIONS),
    (needs("N > 0 or M > 0"), needs("N > 0"), *CONDITIONS),
    (needs("a >= 0", attrs=FLOAT), needs("a > 0", attrs=FLOAT), *CONDITIONS),
    (needs("a > 0", attrs=FLOAT), needs("a >= 1", attrs=FLOAT), *CONDITIONS),
    (needs("N > 0"), needs("M > 0"), "condition-narrowed", None),
    (needs("N > 0"), needs("N > 0", x="shape: [M, N]"), "condition-narrowed", None),
    (needs("N % 2 == 0"), needs("N // 2 * 2 == N"), "condition-undecided", None),
    (needs("N > 2"), needs("((2)<N)"), *SAME),
    (needs("N > 2"), needs("not N < 3"), *SAME),
    (needs("N > 0"), needs("N != 0"), *SAME),
    (needs("N > 0"), needs("x.shape[0] >= 1"), *SAME),
    (needs(), needs("N >= 0"), *SAME),
    (needs("0 < N < M"), needs("M > N", "N > 0"), *SAME),
    (needs("N % M == 0"), needs("0 == A % B", x="shape: [A, B]"), *SAME),
    (needs("N // M > 1"), needs("g > 1", let="g: N // M"), *SAME),
    (needs("g > 1", let="g: N // M"), needs("h > 1", let="h: N // M, unused: 3"), *SAME),
    (needs("all(n > 0 for n in y.shape)"), needs("all(0 < k for k in y.shape)"), *SAME),
    (needs("((N,) + (M,))[0] > 0"), needs("((M,) + (N,))[0] > 0"), "condition-narrowed", None),
    (needs("N > g", let="g: 1"), needs("N > g", let="g: 2"), *CONDITIONS),
    (needs("a > 0", attrs="a: {type: int}"), needs(attrs="a: {type: int, minimum: 1}"), "", "minimum-lowered"),
    (needs(), needs("a <= N", attrs="a: {type: int, default: 0}"), "optional-attr-added", "attr-removed"),
    (needs(), needs("a <= N", attrs="a: {type: int, default: 1}"), "condition-narrowed optional-attr-added", "attr-removed condition-widened"),
    (needs(), needs("w is None or w.rank == 1", "K > 0", y="}, w: {dtype: bool, optional: true, shape: [K]"), "optional-input-added", "input-removed"),
    (needs("N > 0"), needs("{that: N > 0, else: Empty.}"), "docs-changed", None),
    (needs("N > 0"), needs("{that: 0 < N, raises: UnimplementedError}"), "error-changed", None),
    (needs("N > 2"), needs("{that: N > 1, raises: UnimplementedError}"), "condition-widened error-changed", "condition-narrowed"),
    # Values, when and dynamic
    (op(), values("minimum: 0"), *VALUES),
    (values("minimum: 0"), values("exclusive_minimum: 0"), *VALUES),
    (values("maximum: N"), values("maximum: N - 1"), *VALUES),
    (values("maximum: N"), values("exclusive_maximum: N"), *VALUES),
    (values("maximum: N - 1"), values("exclusive_maximum: A", "[A, _]"), *SAME),
    (values("maximum: N"), values("maximum: M"), "values-narrowed", None),
    (when("a"), when("a and N > 0"), "when-narrowed", "when-widened"),
    (when("a"), when("not not a"), *SAME),
    (when("a"), when("not a"), "condition-undecided", None),
    (when("a"), when("null"), "when-narrowed", "condition-undecided"),
    (dynamic("N"), dynamic("N + 1"), "dynamic-size-widened", "dynamic-size-narrowed"),
    (dynamic("N"), dynamic("null"), "dynamic-size-widened", "dynamic-size-narrowed"),
    (dynamic("N"), dynamic("M"), "condition-undecided", None),
    (dynamic("N * M"), dynamic("M * N", "J"), *SAME),
    (op(z="shape: [N]"), dynamic("N"), "output-shape-changed", "shape-rule-changed"),
    (op(z="shape: [_]"), dynamic("N"), *SAYS_MORE),
    # How it is called
    (op(), op(y="mutable: true"), "mutable-changed", None),
    (positional("null"), positional("[x, y]"), *SAME),
    (positional("null"), positional("[x, y, a]"), "positional-extended", "positional-changed"),
    (positional("[x, y, a]"), positional("[x, a, y]"), "positional-changed", None),
    (positional("null", y="optional: true"), positional("[x, y, a]", y="optional: true"), "input-became-required positional-extended", "input-became-optional positional-changed"),
    # Attrs
    (attr("type: int"), attr("type: int, maximum: 3"), "maximum-lowered", "maximum-raised"),
    (attr("type: float, maximum: 1"), attr("type: float, exclusive_maximum: 1"), "maximum-lowered", "maximum-raised"),
    (attr("type: float"), attr("type: float, exclusive_maximum: 1"), "maximum-lowered", "maximum-raised"),
    (attr("type: float"), attr("type: float, exclusive_minimum: 0"), "minimum-raised", "minimum-lowered"),
    (attr("type: float, minimum: 0"), attr("type: float, exclusive_minimum: 0"), "minimum-raised", "minimum-lowered"),
    (attr("type: int, minimum: 1, maximum: 2"), attr("type: int, exclusive_minimum: 0, exclusive_maximum: 3"), *SAME),
    (attr("type: int, choices: [1, 2]"), attr("type: int, maximum: 2"), "choices-widened", "choices-narrowed"),
    (attr("type: list(int)"), attr("type: list(int), length: 2"), "maximum-lowered minimum-raised", "maximum-raised minimum-lowered"),
    (attr("type: list(int), length: 2"), attr("type: list(int), minimum: 2, maximum: 2"), *SAME),
    (listed(), listed(count="maximum: 4"), "maximum-lowered", "maximum-raised"),
    (attr("type: int"), attr("type: int, axis_of: y"), "axis-changed", "axis-freed"),
    (attr("type: int, axis_of: x"), attr("type: int, axis_of: y"), "axis-changed", None),
    (attr("type: int"), attr("type: number"), "type-widened", "type-changed"),
    (attr("type: float, default: 1"), attr("type: number, default: 1"), "type-widened", "type-changed"),
    (attr("type: list(int)"), attr("type: list(number), maximum: 2"), "maximum-lowered type-widened", "type-changed"),
    (attr("type: int"), attr("type: int, aliases: [b]"), "alias-added", "alias-removed"),
    (attr("type: int"), attr("type: int, aliases: [a]", "b"), "attr-aliased", "attr-renamed"),
    (attr("type: int, aliases: [b]"), attr("type: int, aliases: [a]", "b"), "attr-aliased", None),
    (attr("type: int, default: 1"), attr("type: int, default: 2, aliases: [a]", "b"), "attr-aliased default-changed", "attr-removed optional-attr-added"),
    (attr("type: int, default: 1"), attr("type: int, default: 1, deprecated: true"), "attr-deprecated", "deprecation-changed"),
    # Keys that no other case changes alone
    (by("a"), by("not a"), "shape-narrowed", None),
    (needs("{that: N > 1}"), needs("{that: N > 2}"), *CONDITIONS),
    (needs("{that: N > 0}"), needs("{that: N > 0, else: Empty.}"), "docs-changed", None),
    (needs("{that: N > 0}"), needs("{that: N > 0, raises: NotFoundError}"), "error-changed", None),
    (values("minimum: 0"), values("minimum: 1"), *VALUES),
    (values("exclusive_minimum: 0"), values("exclusive_minimum: 1"), *VALUES),
    (values("exclusive_maximum: 9"), values("exclusive_maximum: 8"), *VALUES),
    (op(), op(y="doc: New."), "docs-changed", None),
    (op(), op(y="metadata: {a: 1}"), "metadata-changed", None),
    (attr("type: int"), attr("type: int, doc: New."), "docs-changed", None),
    (attr("type: int"), attr("type: int, metadata: {a: 1}"), "metadata-changed", None),
    (attr("type: int"), attr("type: int, optional: true"), "attr-became-optional", "attr-became-required"),
    (op(attrs="T: {type: dtype}, a: {type: tensor}"), op(attrs="T: {type: dtype}, a: {type: tensor, dtype: T}"), "type-changed", None),
    (op(attrs="L: {type: int}"), op(z="count: L", attrs="L: {type: int}"), "type-changed", None),
    ("", "description: New.", "docs-changed", None),
    ("deprecated: {since: 1}", "deprecated: {since: 2}", "deprecation-changed", None),
    ("deprecated: {note: Old.}", "deprecated: {note: New.}", "deprecation-changed", None),
    # Back ends, and the drawn tests
    (KERNEL, backend("kernel: 'a:b'"), "backend-added", "backend-changed"),
    ("", backend("kernel: 'a:b'", ""), "backend-added", "backend-lost"),
    (backend("kernel: 'a:b'", ""), backend("kernel: 'a:c'", ""), "backend-changed", None),
    (backend("kernel: 'a:b'"), backend("kernel: 'a:b', when: 2 < 1"), "backend-changed", None),
    (backend("kernel: 'a:b'", ""), backend("kernel: 'a:b', when: 2 < 1", ""), "backend-lost", "backend-changed"),
    (backend("kernel: 'a:b'"), backend("kernel: 'a:b', arrays: torch"), "backend-changed", "backend-lost"),
    (backend("native: a.h", ""), backend("native: b.h", ""), "backend-changed", None),
    (compiled("floats"), compiled("float32"), "backend-lost", "backend-changed"),
    (backend("torch_op: 'a::b'"), backend("torch_op: 'a::c'"), "backend-changed", None),
    (backend("torch_op: 'a::b'"), backend("torch_op: 'a::b', device: cuda"), "backend-lost", "backend-changed"),
    (op(), op(more="tests: {requires: [N > 0]}"), "tests-changed", None),
    (op(), op(more="tests: {values: {x: {minimum: 0}}}"), "tests-changed", None),
    ("", "tests: {tolerance: {layouts: 0.1}}", "tests-changed", None),
    (op(), op(more="tests: {sizes: {N: [99]}}"), "tests-changed", None),
    (op(), op(more="tests: {keep: [x]}"), "tests-changed", None),
    ("", "tests: {skip: [repeats]}", "tests-changed", None),
    (op(), op(more="benchmarks: [{N: 2}]"), "tests-changed", None),
    # Gradients
    (gradient(""), gradient("x: grad(z)"), "gradient-added", "gradient-removed"),
    (gradient("x: grad(z)"), gradient("x: -grad(z)"), "gradient-changed", None),
    (gradient("x: 2 * grad(z)"), gradient("x: 2*(grad(z))"), "", None),
    (gradient("x: grad(z) + grad(w)"), gradient("x: grad(z)"), "gradient-changed gradient-removed", "gradient-changed"),
    # Graph files
    (attr("type: int, default: 1"), attr("type: int, default: 1, file_default: 2"), "default-changed", None),
    (attr("type: int, default: 1"), attr("type: int, default: 1, required_in_files: true"), "saved-graph-broken", "attr-became-optional"),
    (op(), attr("type: int, default: 1, required_in_files: true"), "optional-attr-added saved-graph-broken", "attr-removed"),
    (op(), attr("type: int, default: 1, file_default: 2"), "optional-attr-added", "attr-removed"),
    # Keys for frameworks
    ("", "private: true", "op-became-private", "op-became-public"),
    (op(), op(z="saved: true"), "output-became-saved", "output-added"),
    (op(), op(z="layout: x"), "layout-changed", None),
    (KERNEL, f"{KERNEL}\narrays: torch", "arrays-changed", None),
    ("", "random: true", "state-changed", None),
    ("stateful: true", "stateful: true\nrandom: true", "kernel-changed", "state-changed"),
    ("", "autocast: lower", "autocast-changed", None),
    (op(), op(more="independent: [N]"), "independent-added", "independent-removed"),
    (op(more="independent: [N]"), op("shape: [M, N]", more="independent: [M]"), *SAME),
    (op(more="independent: [N]"), op("shape: [M, N]", more="independent: [N]"), "independent-removed", None),
    (values("minimum: 0"), values("minimum: 0, sorted: true"), *VALUES),
    (values("minimum: 0"), values("minimum: 0, unique: true"), *VALUES),
    (values("minimum: 0, also: -100"), values("minimum: 0"), *VALUES),
    (in_place("2 * grad(x)"), in_place("2 * grad(z)"), "gradient-changed gradient-removed", None),
    # Failures to evaluate, absent inputs, and the order of conditions
    (ranks("4: [N, _, _, _], 5: [N, _, _, _, _]"), ranks("4: [N, _, _, _]"), *SHAPES),
    (needs("M == 0 or N % M == 0"), needs("N % M == 0 or M == 0"), "condition-narrowed", "condition-widened"),
    (needs("M > 0", "N % M == 0"), needs("N % M == 0", "M > 0"), "condition-undecided", None),
    (needs("M > 0", "N % 2 == 0"), needs("N % 2 == 0", "M > 0"), *SAME),
    (needs("M > 0", UNHANDLED), needs(UNHANDLED, "M > 0"), "error-changed", None),
    (needs(y="shape: [N]"), needs("{that: N == K, raises: NotFoundError}", y="shape: [K]"), "error-changed", None),
    (needs(y="shape: []"), needs("y.shape in ((), x.shape)"), "shape-widened", "shape-narrowed"),
    (needs("(N + 1) * (M + 2) > 9"), needs("g * (1 + N) > 9", let="g: M + 2"), *SAME),
    (needs(), needs("N // M >= 0"), *CONDITIONS),
    (needs("K > 0", y="optional: true, shape: [K]"), needs("K > 0", "y is not None", y="optional: true, shape: [K]"), *CONDITIONS),
    (needs("K > 0", "N >= K", y="optional: true, shape: [K]"), needs("K > 0", "N >= K", "N > 0", y="optional: true, shape: [K]"), *CONDITIONS),
    (shaped("[N, M]", z="[_]"), shaped("[N, M]", z="[N // M]"), "shape-undecided", None),
    (shaped("[N, M]", z="[_]"), shaped("[N, M]", z="[N - 1]"), "shape-undecided", None),
    (needs("M > 0", z="shape: [_]"), needs("M > 0", z="shape: [N // M]"), *SAYS_MORE),
    (needs(), needs("M % a == 0", attrs="a: {type: int, default: 1}"), "optional-attr-added", "attr-removed"),
    (op(""), op("", attrs="a: {type: int, default: 0, axis_of: x}"), "optional-attr-added shape-narrowed", "attr-removed shape-widened"),
    (dtyped("float32"), dtyped("float32, float16", "T != 'float16' or N % 2 == 0"), "choices-widened", "choices-narrowed"),
    (only("small", "N < 100"), only("small", "N < 10"), "backend-lost", "backend-changed"),
    (only("N<9"), only("N < 9"), *SAME),
    # Links
    (op("", more=FUNCTION), needs("N > 0"), "shape-function-replaced", "condition-widened shape-undecided shape-widened"),
    (op("", more=FUNCTION), op("", z="shape: x.shape"), "shape-function-replaced shape-rule-changed", "shape-undecided"),
    (FUNCTION, "shape_function: k:g", "shape-undecided", None),
    ("kernel: opwright_runtime.kernels.arithmetic:add", "kernel: opwright_kernels.math.arithmetic:add", *SAME),
]  # fmt: skip
