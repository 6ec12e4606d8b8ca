"""The kinds of change. A rule either always breaks callers or never does."""

from ..diagnostics import Diagnostic
from ..spec.document import Location
from ..spec.source import Spec

BREAKING = (
    "version-removed",
    "op-removed",
    "op-renamed",
    "input-removed",
    "input-renamed",
    "inputs-reordered",
    "required-input-added",
    "input-became-required",
    "input-became-attr",
    "output-removed",
    "output-renamed",
    "outputs-reordered",
    "output-added",
    "output-became-optional",
    "attr-removed",
    "attr-renamed",
    "required-attr-added",
    "attr-became-required",
    "attr-became-input",
    "attr-became-inferred",
    "default-changed",
    "type-changed",
    "choices-narrowed",
    "choices-reordered",
    "minimum-raised",
    "maximum-lowered",
    "axis-changed",
    "alias-removed",
    "positional-changed",
    "mutable-changed",
    "inputs-tied",
    "shape-narrowed",
    "output-shape-changed",
    "shape-undecided",
    "shape-function-replaced",
    "condition-narrowed",
    "condition-undecided",
    "error-changed",
    "values-narrowed",
    "when-narrowed",
    "dynamic-size-widened",
    "kernel-removed",
    "kernel-dtypes-narrowed",
    "backend-lost",
    "gradient-removed",
    "result-changed",
    "state-changed",
    "role-changed",
)
COMPATIBLE = (
    "version-added",
    "op-added",
    "op-deprecated",
    "deprecation-changed",
    "optional-input-added",
    "input-became-optional",
    "output-became-required",
    "optional-attr-added",
    "attr-became-optional",
    "attrs-reordered",
    "spec-name-changed",
    "inference-changed",
    "choices-widened",
    "minimum-lowered",
    "maximum-raised",
    "type-widened",
    "axis-freed",
    "attr-aliased",
    "alias-added",
    "attr-deprecated",
    "positional-extended",
    "inputs-untied",
    "shape-widened",
    "shape-rule-changed",
    "condition-widened",
    "values-widened",
    "when-widened",
    "dynamic-size-narrowed",
    "kernel-added",
    "kernel-changed",
    "kernel-dtypes-widened",
    "backend-added",
    "backend-changed",
    "gradient-added",
    "gradient-changed",
    "tests-changed",
    "docs-changed",
    "metadata-changed",
)
_BREAKS = dict.fromkeys(BREAKING, True) | dict.fromkeys(COMPATIBLE, False)


def change(
    spec: Spec, location: Location, rule: str, message: str, subject: str = ""
) -> Diagnostic:
    """`subject` is what changed, if not the spec's op."""
    return Diagnostic(
        spec.position(*location, key=True),
        rule,
        f"{subject or spec.op.name}: {message}",
        "breaking" if _BREAKS[rule] else "compatible",
    )


def subject_of(item: Diagnostic) -> str:
    return item.message.partition(": ")[0]  # an op's name has no spaces
