"""How an imported spec names its kernel."""

from onnx import defs

DEFAULT_DOMAIN = "ai.onnx"


def link_to(schema: defs.OpSchema) -> str:
    """Such as `opwright_kernels.onnx_reference:ai_onnx.Softmax.v13`."""
    name = f"{domain_name(schema)}.{schema.name}.v{schema.since_version}"
    return f"opwright_kernels.onnx_reference:{name}"


def domain_name(schema: defs.OpSchema) -> str:
    return (schema.domain or DEFAULT_DOMAIN).replace(".", "_")
