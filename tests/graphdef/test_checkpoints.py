import numpy as np
import pytest

from opwright_graphdef.checkpoints import StoredTensor, read_checkpoint
from opwright_graphdef.checksums import masked_crc32c
from opwright_graphdef.sorted_tables import read_table
from opwright_runtime import errors
from tests.graphdef.checkpoint_files import masked, table, write_checkpoint


def test_the_checksum_is_a_masked_crc32c():
    for data in (b"", b"123456789", np.random.default_rng(0).bytes(1100)):
        assert masked_crc32c(data) == masked(data)


@pytest.mark.parametrize(
    "stored, message",
    [(b"\5\0a", "can't be decompressed"), (b"\xff" * 4 + b"\x0f", "declares more")],
)
def test_a_damaged_compressed_block_is_refused(stored, message):
    with pytest.raises(ValueError, match=message):
        read_table(table(stored, compression=1))


def test_a_compressed_block_is_read():
    literal = b"\0\1\x0ekab"
    copies = bytes([0b000_100_01, 2, 3 << 2 | 2, 2, 0])  # 8, then 4, from 2 bytes back
    ending = bytes([60 << 2, 7]) + bytes(4) + b"\1\0\0\0"
    stored = bytes([26, 5 << 2]) + literal + copies + ending
    assert read_table(table(stored, compression=1)) == {b"k": b"ab" * 7}


def test_a_tensor_is_read_and_cannot_be_changed(tmp_path):
    prefix = write_checkpoint(tmp_path, np.float32([1, 2]).tobytes(), [2, 1])
    tensor = read_checkpoint(prefix)[b"w"].read()
    assert tensor.tolist() == [[1], [2]] and not tensor.flags.writeable


@pytest.mark.parametrize(
    "sizes, fields, message",
    [
        ([3], {}, "c.index: .*the size of 'w' doesn't fit its shape"),
        ([-1], {}, "c.index: .*shape is unknown"),
        ([2], {"offset": -1}, "c.index: .*doesn't fit"),
        ([2], {"shard_id": 1}, "c.index: .*names shard 1 of 1"),
        ([2], {"dtype": 99}, "c.index: .*99 is not a dtype"),
        ([2], {"slices": [{"extent": [{}]}]}, "c.index: .*a slice of 'w' is missing"),
        ([2], {"header": {"endianness": 1}}, "c.index: the checkpoint is big-endian"),
        ([2], {"header": {"version": {"min_consumer": 2}}}, "of a later format"),
        ([2], {"offset": 1}, "00001: the shard is truncated: it has 8 bytes"),
        ([2], {"crc32c": 1}, "00001: the shard is altered: 'w' doesn't match"),
        ([99], {"dtype": 7}, "00001: the shard is altered"),
    ],
)
def test_a_wrong_entry_is_refused(tmp_path, sizes, fields, message):
    with pytest.raises(errors.InvalidArgumentError, match=message):
        read_checkpoint(write_checkpoint(tmp_path, bytes(8), sizes, **fields))


def test_a_huge_tensor_is_refused_before_it_is_read(tmp_path):
    prefix = write_checkpoint(tmp_path, b"", [2**20, 2**20], size=2**42)
    with pytest.raises(errors.ResourceExhaustedError, match="c.index: .* is 2 GiB"):
        read_checkpoint(prefix)


def test_slices_are_joined_and_cut_anew_but_a_gap_is_refused():
    whole = np.arange(12).reshape(4, 3)
    parts = {(range(a, b), range(3)): whole[a:b] for a, b in ((0, 1), (1, 3))}
    stored = StoredTensor((4, 3), parts)
    assert stored.read((range(2), range(1, 3))).tolist() == [[1, 2], [4, 5]]
    for box in (None, (range(2, 4), range(1))):
        with pytest.raises(ValueError):
            stored.read(box)
