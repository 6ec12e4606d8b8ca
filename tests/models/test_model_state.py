"""What a SavedModel's state becomes where it can't be loaded, and what is refused.

The models that do load are in `exported/`, with TensorFlow's results.
"""

import os
import shutil

import numpy as np
import pytest

import opwright_models as models
from opwright_graphdef import GraphDef, read_message
from opwright_models.saved_models.meta_graphs import Signatures
from opwright_runtime import Session, errors
from tests.models.building import FLOAT, X, const, node
from tests.models.test_saved_models import (
    EXPORTED,
    edit,
    outputs_of,
    require_tensorflows_results,
)

STRING, INT64 = "type: DT_STRING", "type: DT_INT64"
TABLE = node("table", "HashTableV2", key_dtype=STRING, value_dtype=INT64)
ONE_OUTPUT = 'outputs { key: "y" value { name: "y:0" } }'
SIZE = node("y", "LookupTableSizeV2", "table")


def scalar(name, dtype, value):
    field = {"STRING": "string_val", "INT64": "int64_val"}[dtype]
    tensor = f"tensor {{ dtype: DT_{dtype} tensor_shape {{}} {field}: {value} }}"
    return node(name, "Const", dtype=f"type: DT_{dtype}", value=tensor)


def variable(name, dtype=FLOAT, shape="", **attrs):
    return node(name, "VarHandleOp", dtype=dtype, shape=f"shape {{ {shape} }}", **attrs)


def write_model(
    folder,
    nodes,
    asset="words.txt",
    signature=ONE_OUTPUT,
):
    """Its init op is the node `init`, and the tensor `path` is an asset."""
    (folder / "assets").mkdir(parents=True, exist_ok=True)
    (folder / "saved_model.pbtxt").write_text(f"""meta_graphs {{
      graph_def {{ {nodes} }}
      signature_def {{ key: "serve" value {{ {signature} }} }}
      collection_def {{ key: "saved_model_main_op" value {{ node_list {{ value: "init" }} }} }}
      asset_file_def {{ tensor_info {{ name: "path:0" }} filename: "{asset}" }} }}""")
    return folder


def vocabulary(folder, content, asset="words.txt", reader=SIZE, name="init", **attrs):
    attrs = {"key_index": "i: -2", "value_index": "i: -1", **attrs}
    fill = node(name, "InitializeTableFromTextFileV2", "table", "path", **attrs)
    write_model(
        folder, TABLE + scalar("path", "STRING", '"old"') + fill + reader, asset
    )
    (folder / "assets" / "words.txt").write_bytes(content)
    return folder


@pytest.mark.parametrize(
    "content, attrs, message",
    [
        (b"a\r\n\r\nb\r\n", {}, r"words.txt:2:1: .* an empty line"),
        (b"", {}, "words.txt: the vocabulary has 0 lines"),
        (b"a\nb\n", {"vocab_size": "i: 3"}, "has 2 lines, and needs 3"),
        (b"a\nb\na\n", {}, "words.txt: the key b'a' has two values"),
        (b"a\t1\nb\n", {"value_index": "i: 1"}, ":2:1: the line has 1 of 2 columns"),
        (b"a\t1_0\n", {"value_index": "i: 1"}, ":1:1: b'1_0' is not an int64"),
        (b"a\n", {"key_index": "i: -1"}, "key_index of -1 can't give string"),
    ],
)
def test_a_faulty_vocabulary_is_named(tmp_path, content, attrs, message):
    with pytest.raises(errors.InvalidArgumentError, match=message):
        models.load(vocabulary(tmp_path, content, **attrs))


def test_a_byte_order_mark_gives_a_warning(tmp_path):
    with pytest.warns(UserWarning, match="words.txt: .* byte order mark"):
        models.load(vocabulary(tmp_path, b"\xef\xbb\xbfa\n"))


def test_only_regular_files_in_the_models_folder_are_read(tmp_path):
    folder, outside = tmp_path / "model", tmp_path / "model-notes.txt"
    outside.write_text("a\n")
    assets = vocabulary(folder, b"a\nb\n") / "assets"
    (assets / "out").symlink_to(outside)
    (assets / "up").symlink_to(tmp_path)
    (assets / "in").symlink_to("words.txt")
    os.mkfifo(assets / "pipe")
    for asset in ("../../model-notes.txt", outside, "out", "up/model-notes.txt"):
        with pytest.raises(errors.InvalidArgumentError, match="only files within"):
            models.load(vocabulary(folder, b"a\n", asset))
    with pytest.raises(errors.InvalidArgumentError, match="not a regular file"):
        models.load(vocabulary(folder, b"a\n", "pipe"))
    with pytest.raises(FileNotFoundError, match="gone: there is no such file"):
        models.load(vocabulary(folder, b"a\n", "gone"))
    (tmp_path / "link").symlink_to(vocabulary(folder, b"a\nb\n", "in"))
    assert Session(models.load(tmp_path / "link")).run(["y"]) == [2]


def test_a_huge_file_or_variable_is_refused_before_it_takes_memory(tmp_path):
    os.truncate(vocabulary(tmp_path, b"") / "assets" / "words.txt", 2**31 + 1)
    with pytest.raises(errors.ResourceExhaustedError, match="words.txt.* is 2 GiB"):
        models.load(tmp_path)
    huge = variable("v", shape=f"dim {{ size: {2**40} }}") + const("c", [], "")
    write_model(tmp_path, huge + node("init", "AssignVariableOp", "v", "c"))
    with pytest.raises(errors.ResourceExhaustedError, match="variable 'v'"):
        models.load(tmp_path)


def test_a_signature_may_fill_its_own_table_from_a_file(tmp_path):
    reader = node("y", "LookupTableSizeV2", "table", "^fill")
    graph = models.load(vocabulary(tmp_path, b"a\nb\n", reader=reader, name="fill"))
    shutil.rmtree(tmp_path / "assets")
    assert Session(graph).run(["y"]) == [2]


def test_a_signature_reads_only_a_constant_path_in_the_models_folder(tmp_path):
    nodes = scalar("path", "STRING", '"old"') + node("y", "ReadFile", "path")
    (write_model(tmp_path, nodes) / "assets" / "words.txt").write_text("text")
    assert Session(models.load(tmp_path)).run(["y"]) == [b"text"]
    outside = models.load(write_model(tmp_path, nodes, "../../words.txt"))
    with pytest.raises(errors.UnimplementedError, match="only files within"):
        Session(outside).run(["y"])
    ends = 'inputs { key: "p" value { name: "path:0" } } ' + ONE_OUTPUT
    fed = models.load(write_model(tmp_path, nodes, signature=ends))
    with pytest.raises(errors.UnimplementedError, match="defines: ReadFile"):
        Session(fed).run(["y"], {"path": b"other.txt"})


def test_variables_with_one_name_are_one(tmp_path):
    nodes = "".join(variable(name, shared_name='s: "v"') for name in "ab")
    nodes += const("c", [], "float_val: 7") + node("init", "AssignVariableOp", "a", "c")
    write_model(tmp_path, nodes + node("y", "ReadVariableOp", "b", dtype=FLOAT))
    assert Session(models.load(tmp_path)).run(["y"]) == [7]


def test_a_refusal_names_each_cause_and_spares_the_rest(tmp_path, workspace):
    nodes = X + const("c", [], "float_val: 7") + node("odd", "Mystery", "c")
    for name, source in {"good": "c", "bad": "odd", "unset": None}.items():
        nodes += variable(name) + node(f"read_{name}", "ReadVariableOp", name)
        if source:
            nodes += node(f"set_{name}", "AssignVariableOp", name, source)
    nodes += node("init", "NoOp", "^set_good", "^set_bad")
    nodes += node("y", "Riddle", "read_bad", "read_unset")
    graph = models.load(write_model(tmp_path, nodes))
    assert Session(graph).run(["read_good"]) == [7]
    message = "'bad'.* here: Mystery; .*'unset'.* neither .* defines: Riddle \\('y'\\)$"
    with pytest.raises(errors.UnimplementedError, match=message):
        Session(graph).run(["y"])
    with pytest.raises(errors.UnimplementedError, match=message):
        models.optimize(graph)
    shown = workspace.run("graph", "show", str(tmp_path)).output
    assert "here: Mystery" in shown and shown.endswith("Missing ops:\n  Riddle  1\n")


def test_an_unknown_op_that_the_init_op_only_runs_gives_a_warning(tmp_path):
    with pytest.warns(UserWarning, match="skips the node 'init'.*Mystery"):
        models.load(write_model(tmp_path, const("y", [], "") + node("init", "Mystery")))


def rename_op(old, new):
    def change(message):
        graph = message.meta_graphs[0].graph_def
        for nodes in (graph.node, *(f.node_def for f in graph.library.function)):
            for each in nodes:
                each.op = new if each.op == old else each.op

    return change


@pytest.mark.parametrize("op", ["MutableHashTableV2", "LookupTableImportV2"])
def test_a_table_that_needs_an_unknown_op_keeps_its_contents(tmp_path, op):
    folder = shutil.copytree(EXPORTED / "mutable_tables", tmp_path / "model")
    edit(folder, rename_op(op, "Custom"))
    loaded = models.load(folder)
    with pytest.raises(errors.UnimplementedError, match="defines: Custom"):
        Session(loaded).run(outputs_of(folder))
    models.save(models.optimize(loaded), tmp_path / "frozen.pb")
    message = read_message(tmp_path / "frozen.pb", GraphDef)
    for each in message.node:
        each.op = op if each.op == "Custom" else each.op
    (tmp_path / "frozen.pb").write_bytes(message.SerializeToString())
    feeds, first = {"serving_default_n": 1}, next(iter(outputs_of(folder)))
    feeds["serving_default_x"] = np.zeros((1, 4), "float32")
    (found,) = Session(models.load(tmp_path / "frozen.pb")).run([first], feeds)
    assert found.tolist() == [5, 6, 7, 3, 4, 5, 6]


@pytest.mark.parametrize("op", ["LookupTableInsertV2", "LookupTableImportV2"])
def test_a_signature_that_changes_a_table_is_refused(tmp_path, op):
    nodes = TABLE.replace("HashTable", "MutableHashTable")
    nodes += scalar("k", "STRING", '"a"') + scalar("v", "INT64", 1)
    nodes += node("change", op, "table", "k", "v", Tin=STRING, Tout=INT64)
    write_model(tmp_path, nodes + node("y", "Identity", "v", "^change", T=INT64))
    with pytest.raises(errors.UnimplementedError, match="it changes a table"):
        Session(models.load(tmp_path)).run(["y"])


@pytest.mark.parametrize(
    "update, result", [("AssignAddVariableOp", "Identity"), ("AssignVariableOp", "Neg")]
)
def test_a_signature_that_is_called_to_assign_is_refused(tmp_path, update, result):
    nodes = variable("v", INT64) + scalar("one", "INT64", 1)
    nodes += node("init", "AssignVariableOp", "v", "one")
    nodes += node("update", update, "v", "one")
    write_model(tmp_path, nodes + node("y", result, "one", "^update", T=INT64))
    with pytest.raises(errors.UnimplementedError, match="it changes a variable"):
        Session(models.load(tmp_path)).run(["y"])


def test_a_signature_without_results_can_be_run_and_is_refused(workspace):
    folder = EXPORTED / "setters"
    loaded = models.load(folder)
    for name in ("reset", "set"):
        inputs, outputs = models.signatures(folder)[name]
        with pytest.raises(errors.UnimplementedError, match="it changes a variable"):
            Session(loaded).run(outputs.values(), dict.fromkeys(inputs.values(), 3))
    status, output = workspace.run("graph", "run", str(folder), "--signature", "reset")
    assert status == 1 and "it changes a variable" in output
    loaded.annot(Signatures).chosen = "set"
    with pytest.raises(errors.UnimplementedError, match="it changes a variable"):
        models.optimize(loaded)


def test_an_embedding_that_an_unknown_op_indexes_can_be_saved(tmp_path):
    nodes = variable("v", shape="dim { size: 2 }") + const(
        "c", [2], "float_val: [1, 2]"
    )
    nodes += node("init", "AssignVariableOp", "v", "c") + node("ids", "Mystery")
    nodes += node("y", "ResourceGather", "v", "ids", dtype=FLOAT, Tindices=INT64)
    models.save(
        models.optimize(models.load(write_model(tmp_path, nodes))), tmp_path / "m.pb"
    )
    assert Session(models.load(tmp_path / "m.pb")).run(["y"], {"ids": 1}) == [2]


def test_a_restore_function_needs_no_list_of_ops(tmp_path):
    """TensorFlow 2.3 leaves out the ops of functions, and their outputs' shapes."""

    def strip(message):
        meta = message.meta_graphs[0]
        meta.meta_info_def.ClearField("stripped_op_list")
        for function in meta.graph_def.library.function:
            for each in function.node_def:
                each.attr.pop("_output_shapes", None)

    folder = shutil.copytree(EXPORTED / "nested_functions", tmp_path / "model")
    edit(folder, strip)
    require_tensorflows_results(models.load(folder), "nested_functions")
