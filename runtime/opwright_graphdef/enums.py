"""The enums of TensorFlow's files. Text files spell these names out."""

DATA_TYPES = (
    *("INVALID", "FLOAT", "DOUBLE", "INT32", "UINT8", "INT16", "INT8", "STRING"),
    *("COMPLEX64", "INT64", "BOOL", "QINT8", "QUINT8", "QINT32", "BFLOAT16", "QINT16"),
    *("QUINT16", "UINT16", "COMPLEX128", "HALF", "RESOURCE", "VARIANT", "UINT32"),
    *("UINT64", "FLOAT8_E5M2", "FLOAT8_E4M3FN", "FLOAT8_E4M3FNUZ"),
    *("FLOAT8_E4M3B11FNUZ", "FLOAT8_E5M2FNUZ", "INT4", "UINT4", "INT2", "UINT2"),
    "FLOAT4_E2M1FN",
)
"""In the order of their numbers."""

_REFERENCE_OFFSET = 100


def _run(first: int, *names: str) -> dict[str, int]:
    return {name: number for number, name in enumerate(names, first)}


_FULL_TYPES = {
    **_run(0, "UNSET", "VAR", "ANY", "PRODUCT", "NAMED"),
    **_run(20, "FOR_EACH"),
    **_run(100, "CALLABLE"),
    **_run(200, "BOOL", "UINT8", "UINT16", "UINT32", "UINT64", "INT8", "INT16"),
    **_run(207, "INT32", "INT64", "HALF", "FLOAT", "DOUBLE", "COMPLEX64"),
    **_run(213, "COMPLEX128", "STRING", "BFLOAT16"),
    **_run(1000, "TENSOR", "ARRAY", "OPTIONAL", "LITERAL", "ENCODED", "SHAPE_TENSOR"),
    **_run(10102, "DATASET", "RAGGED", "ITERATOR"),
    **_run(10202, "MUTEX_LOCK", "LEGACY_VARIANT"),
}

ENUMS: dict[str, dict[str, int]] = {
    "DataType": {
        **_run(0, *(f"DT_{name}" for name in DATA_TYPES)),
        **_run(_REFERENCE_OFFSET + 1, *(f"DT_{name}_REF" for name in DATA_TYPES[1:])),
    },
    "FullTypeId": {f"TFT_{name}": number for name, number in _FULL_TYPES.items()},
    "Visibility": _run(0, "DEFAULT_VISIBILITY", "VISIBLE", "SKIP", "HIDDEN"),
}
