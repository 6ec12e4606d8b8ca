"""Writes checkpoints bit by bit, to give the reader what TensorFlow wouldn't."""

from opwright_graphdef.messages import BundleEntryProto, BundleHeaderProto


def bitwise_crc32c(data):
    state = 0xFFFFFFFF
    for byte in data:
        state ^= byte
        for _ in range(8):
            state = state >> 1 ^ (0x82F63B78 if state & 1 else 0)
    return state ^ 0xFFFFFFFF


def masked(data):
    crc = bitwise_crc32c(data)
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32


def block(entries):
    """Each key and value must be shorter than 128 bytes."""
    rows = (bytes([0, len(key), len(value)]) + key + value for key, value in entries)
    return b"".join(rows) + bytes(4) + (1).to_bytes(4, "little")


def table(stored, compression=0):
    """A file of one block, which must be shorter than 100 bytes."""
    data, handles = b"", []
    index = block([(b"\xff", bytes([0, len(stored)]))])
    for body, kind in ((stored, compression), (block([]), 0), (index, 0)):
        handles.append(bytes([len(data), len(body)]))
        body += bytes([kind])
        data += body + masked(body).to_bytes(4, "little")
    return (
        data
        + b"".join(handles[1:]).ljust(40, b"\0")
        + bytes.fromhex("57fb808b247547db")
    )


def write_checkpoint(folder, data, sizes, header=None, **fields):
    """One float32 tensor, `w`."""
    shape = {"dim": [{"size": size} for size in sizes]}
    fields = {"dtype": 1, "size": len(data), "crc32c": masked(data), **fields}
    entries = [
        (b"", BundleHeaderProto(num_shards=1, **header or {}).SerializeToString()),
        (b"w", BundleEntryProto(shape=shape, **fields).SerializeToString()),
    ]
    (folder / "c.index").write_bytes(table(block(entries)))
    (folder / "c.data-00000-of-00001").write_bytes(data)
    return folder / "c"
