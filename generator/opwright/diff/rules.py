"""The kinds of change. A rule either always breaks callers or never does."""

from ..diagnostics import Diagnostic
from ..spec.document import Location
from ..spec.source import Spec

BREAKING = (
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
    "inputs-tied",
    "shape-narrowed",
    "output-shape-changed",
    "kernel-removed",
    "kernel-dtypes-narrowed",
    "result-changed",
    "state-changed",
    "role-changed",
)
COMPATIBLE = (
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
    "inputs-untied",
    "shape-widened",
    "shape-rule-changed",
    "kernel-added",
    "kernel-changed",
    "kernel-dtypes-widened",
    "docs-changed",
    "metadata-changed",
)
_BREAKS = dict.fromkeys(BREAKING, True) | dict.fromkeys(COMPATIBLE, False)


def change(spec: Spec, location: Location, rule: str, message: str) -> Diagnostic:
    return Diagnostic(
        spec.position(*location, key=True),
        rule,
        f"{spec.op.name}: {message}",
        "breaking" if _BREAKS[rule] else "compatible",
    )
