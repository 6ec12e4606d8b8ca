"""Whatever state the disk cache is in, a kernel compiles and gives its result."""

import errno
import os

import numba
import pytest

from opwright_kernels.cpu.jit import COMPILES, jit

pytestmark = pytest.mark.skipif(not COMPILES, reason="nothing is compiled")


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))


def call_afresh(x=21):
    """As a new process would: the result, and whether its code came from the disk."""

    @jit
    def double(x):
        return 2 * x

    return double(x), bool(double.stats.cache_hits)


def fill_the_disk(monkeypatch, suffix):
    replace = os.replace

    def fail(source, target):
        if target.endswith(suffix):
            raise OSError(errno.ENOSPC, "No space left on device")
        replace(source, target)

    monkeypatch.setattr(os, "replace", fail)


DAMAGE = {
    "empty": lambda data: b"",
    "cut short": lambda data: data[: len(data) // 2],
    "zeros": lambda data: bytes(len(data)),
    "a lost block": lambda data: data[:100] + bytes(100) + data[200:],
}


@pytest.mark.parametrize("suffix", [".nbi", ".nbc"])
@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_file_is_replaced(tmp_path, suffix, damage):
    call_afresh()
    (file,) = tmp_path.rglob(f"*{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    assert [call_afresh(), call_afresh()] == [(42, False), (42, True)]


@pytest.mark.parametrize("suffix", [".nbi", ".nbc"])
def test_a_file_that_can_be_neither_read_nor_replaced(tmp_path, suffix):
    call_afresh()
    (file,) = tmp_path.rglob(f"*{suffix}")
    file.unlink()
    file.mkdir()  # unlike a permission, this also stops root
    assert [call_afresh(), call_afresh()] == [(42, False)] * 2


@pytest.mark.parametrize("suffix", [".nbi", ".nbc"])
def test_a_full_disk(monkeypatch, suffix):
    with monkeypatch.context() as full:
        fill_the_disk(full, suffix)
        assert call_afresh() == (42, False)
    assert [call_afresh(), call_afresh()] == [(42, False), (42, True)]


def test_a_failed_write_does_not_leave_another_signatures_code(tmp_path, monkeypatch):
    call_afresh(21)
    next(tmp_path.rglob("*.nbi")).unlink()
    fill_the_disk(monkeypatch, ".nbc")
    assert [call_afresh(0.25), call_afresh(0.25)] == [(0.5, False)] * 2
