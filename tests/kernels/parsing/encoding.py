"""Writes `Example` messages by hand, without the kernels' schema."""


def _varint(number):
    number %= 2**64
    return (
        bytes([number])
        if number < 128
        else bytes([number % 128 + 128]) + _varint(number >> 7)
    )


def _field(number, payload):
    return _varint(number << 3 | 2) + _varint(len(payload)) + payload


def _feature(values):
    if values is None:
        return b""
    if values.dtype == object:
        return _field(1, b"".join(_field(1, text) for text in values))
    if values.dtype == "float32":
        number, packed = 2, values.astype("<f4").tobytes()
    else:
        number, packed = 3, b"".join(map(_varint, values.tolist()))
    return _field(number, _field(1, packed) if packed else b"")


def example(features):
    """`features` maps each key to a vector, or to None for a feature of no dtype."""
    entries = (
        _field(1, key) + _field(2, _feature(values)) for key, values in features.items()
    )
    return _field(1, b"".join(_field(1, entry) for entry in entries))
