import numpy as np
import pytest

import opwright_tf as ops
from opwright_runtime import Graph, Session, errors, fresh_state

TYPES = {"key_dtype": "int32", "value_dtype": "int32"}


def test_a_name_is_shared_within_one_session_and_container():
    graph = Graph()
    names = [("", "t"), ("localhost", "t"), ("other", "t"), ("", "")]
    tables = [
        ops.HashTableV2(graph, container=container, shared_name=name, **TYPES)
        for container, name in names
    ]
    sizes = [ops.LookupTableSizeV2(graph, table) for table in tables]
    session = Session(graph)
    session.run([ops.LookupTableImportV2(graph, tables[0], [1, 2], [3, 4])])
    assert session.run(sizes) == [2, 2, 0, 0]
    assert Session(graph).run(sizes) == [0, 0, 0, 0]
    clash = ops.HashTableV2(
        graph, shared_name="t", key_dtype="int64", value_dtype="int32"
    )
    with pytest.raises(errors.InvalidArgumentError, match="maps int32 to int32"):
        session.run([clash])


def test_only_a_mutable_table_takes_new_entries_and_a_default_for_each_key():
    with fresh_state():
        static, mutable = ops.hash_table_v2(**TYPES), ops.mutable_hash_table_v2(**TYPES)
    for table in (static, mutable):
        ops.lookup_table_import_v2(table, [1], [10])
    ops.lookup_table_import_v2(mutable, [2], [20])
    found = ops.lookup_table_find_v2(mutable, [1, 2], np.int32([-1, -2]))
    assert found.tolist() == [-1, 20]
    with pytest.raises(errors.FailedPreconditionError, match="other entries"):
        ops.lookup_table_import_v2(static, [2], [20])
    with pytest.raises(errors.InvalidArgumentError, match="must be a scalar"):
        ops.lookup_table_find_v2(static, [1, 2], [-1, -2])
