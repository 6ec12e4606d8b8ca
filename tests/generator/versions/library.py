"""A small library with versions 1 to 4."""

SPECS = {
    "Scale": """
        name: Scale
        since: 1
        summary: Multiplies by a factor.
        inputs: {x: {dtype: float32}}
        outputs: {y: {dtype: float32, shape: x.shape}}
        attrs: {factor: {type: float, default: 2}}
        kernel: my_kernels:scale
        examples: [{inputs: {x: [1]}, outputs: {y: [2]}}]
        """,
    "Scale-3": """
        name: Scale
        since: 3
        extends: Scale
        attrs: {factor: {default: 10}}
        examples: [{inputs: {x: [1]}, outputs: {y: [10]}}]
        """,
    "Negate": """
        name: Negate
        summary: Negates, unlike Scale.
        inputs: {x: {dtype: float32}}
        outputs: {y: {dtype: float32, shape: x.shape}}
        kernel: numpy:negative
        examples:
          - before: [{op: Scale, inputs: {x: [1]}}]
            inputs: {x: {from: y}}
            outputs: {y: [-2]}
        """,
    "legacy/Twice": """
        name: Twice
        since: 2
        until: 4
        extends: Scale
        deprecated: {note: Use "Scale".}
        """,
}


def write_library(workspace):
    for path, text in SPECS.items():
        workspace.write(f"specs/{path}.yaml", text)
    workspace.write(
        "my_kernels.py", "def scale(x, *, factor):\n    return x * factor\n"
    )
    return workspace


def write_specs(workspace, *specs, folder="specs"):
    """Each is the inside of a mapping on one line."""
    for index, spec in enumerate(specs):
        workspace.write(f"{folder}/{index}.yaml", f"{{{spec}}}")


def write_library_with_gradients(workspace):
    """Double's gradient calls Scale as it was at version 1, where it doubles."""
    write_library(workspace).write(
        "specs/Double.yaml",
        """
        name: Double
        since: 1
        extends: Scale
        gradient: {x: lib.scale(grad(y)) * factor / 2}
        """,
    )
    return workspace
