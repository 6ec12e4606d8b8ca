"""CRC-32C, as TensorFlow's checkpoints store it."""

import google_crc32c

_MASK_OFFSET = 0xA282EAD8


def masked_crc32c(data: bytes) -> int:
    """The checksum, rotated and offset so that it may itself be checksummed."""
    crc: int = google_crc32c.value(data)
    return ((crc >> 15 | crc << 17) + _MASK_OFFSET) & 0xFFFFFFFF
