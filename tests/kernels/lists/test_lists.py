import random

import numpy as np
import pytest

import opwright_tf as ops
from opwright_kernels.lists.trie import Trie
from opwright_runtime import errors, fresh_state

INTS = {"element_dtype": "int32"}


def stacked(handle):
    return ops.tensor_list_stack(handle, -1, **INTS).tolist()


@pytest.mark.parametrize("count", [0, 1, 32, 33, 1025])
def test_every_version_of_a_trie_keeps_its_items(count):
    rng = random.Random(count)
    versions = [(Trie.of([*range(count)]), {n: n for n in range(count)})]
    for step in range(60):
        trie, model = rng.choice(versions)
        index, item = rng.randrange(2 ** rng.randrange(32)), rng.choice([step, None])
        versions.append((trie.with_item(index, item), {**model, index: item}))
    for trie, model in versions:
        assert [*trie.items()] == sorted(p for p in model.items() if p[1] is not None)
        assert all(trie.get(n) == model.get(n) for n in (*model, 31, 5000, 2**31))


def test_a_list_is_a_value():
    rows, item = np.int32([[1], [2]]), np.int32([7])
    first = ops.tensor_list_from_tensor(rows, [1])
    second = ops.tensor_list_set_item(first, 0, item)
    rows[:] = item[:] = ops.tensor_list_get_item(first, 1, -1, **INTS)[:] = 0
    assert (stacked(first), stacked(second)) == ([[1], [2]], [[7], [2]])


def test_what_was_cut_off_does_not_come_back():
    full = ops.tensor_list_from_tensor([1, 2, 3], np.int32([]))
    popped = ops.tensor_list_pop_back(full, -1, **INTS).output_handle
    assert stacked(ops.tensor_list_resize(popped, 3)) == [1, 2, 0]
    assert stacked(ops.tensor_list_resize(ops.tensor_list_resize(full, 1), 2)) == [1, 0]


def test_unset_items_take_no_memory_and_the_shape_of_the_others():
    huge = ops.tensor_list_set_item(
        ops.tensor_list_reserve(-1, 2**31 - 1, **INTS), 9, [4, 5]
    )
    assert ops.tensor_list_get_item(huge, 2**30, -1, **INTS).tolist() == [0, 0]


def test_wrong_uses_of_a_list_are_refused():
    pairs = ops.tensor_list_from_tensor([[1, 2]], [-1])
    for call, message in [
        (lambda: ops.tensor_list_get_item(pairs, 1, -1, **INTS), "no item 1, only 1"),
        (lambda: ops.tensor_list_set_item(pairs, -1, [1]), "no item -1"),
        (lambda: ops.tensor_list_push_back(pairs, [0.5]), "are int32, got float32"),
        (
            lambda: ops.tensor_list_push_back(pairs, 1),
            r"must have shape \[\?\], got \[\]",
        ),
        (lambda: stacked(ops.tensor_list_push_back(pairs, [1])), "the same shape"),
        (lambda: stacked(ops.tensor_list_reserve(-1, 2, **INTS)), "must be known"),
        (
            lambda: ops.tensor_list_push_back(ops.empty_tensor_list(-1, 0, **INTS), 1),
            "full",
        ),
    ]:
        with pytest.raises(errors.InvalidArgumentError, match=message):
            call()


def test_an_arrays_item_is_written_once_and_cleared_by_a_read():
    handle, flow = ops.tensor_array_v3(2, dtype="int32", identical_element_shapes=True)
    ops.tensor_array_write_v3(handle, 0, [5], flow)
    for index, item, message in [
        (0, [6], "already"),
        (2, [6], "no item 2"),
        (1, 6, "shape"),
    ]:
        with pytest.raises(errors.InvalidArgumentError, match=message):
            ops.tensor_array_write_v3(handle, index, item, flow)
    values = ops.tensor_array_gather_v3(handle, [1, 0], flow, dtype="int32")
    assert values.tolist() == [[0], [5]]
    with pytest.raises(errors.InvalidArgumentError, match="cleared by an earlier read"):
        ops.tensor_array_read_v3(handle, 0, flow, dtype="int32")
    ops.tensor_array_close_v3(handle)
    with pytest.raises(errors.InvalidArgumentError, match="is closed"):
        ops.tensor_array_size_v3(handle, flow)
    with pytest.raises(errors.InvalidArgumentError, match="that of a table"):
        ops.lookup_table_size_v2(handle)


def test_a_table_is_filled_once():
    with fresh_state():
        table = ops.hash_table_v2(key_dtype="int32", value_dtype="int32")
    with pytest.raises(errors.FailedPreconditionError, match="not been filled"):
        ops.lookup_table_find_v2(table, 1, 0)
    with pytest.raises(errors.FailedPreconditionError, match="key 1 has two values"):
        ops.lookup_table_import_v2(table, [1, 1], [2, 3])
    for _ in range(2):
        ops.lookup_table_import_v2(table, [1], [2])
    with pytest.raises(errors.FailedPreconditionError, match="holds other entries"):
        ops.lookup_table_import_v2(table, [1], [3])
    assert ops.lookup_table_find_v2(table, [1, 5], 0).tolist() == [2, 0]
