"""SavedModels whose state comes from an init op, a checkpointed table or a file."""

import tempfile
from pathlib import Path

import numpy as np
import tensorflow as tf
from tensorflow.python.framework.function import Defun

from tests.oracle.programs import (
    PROGRAMS,
    ROWS,
    _weights,
    tensorflow_1,
    tensorflow_2,
    v1,
)

WORDS = ["red", "green", "blue", "pink", "\ufeffred", "gr\reen", "blue\r"]
_FILES = tempfile.TemporaryDirectory()


def _file(name, content):
    path = Path(_FILES.name, name)
    path.write_bytes(content)
    return str(path)


def _from_file(name, content, key, value, default, **options):
    lines = tf.lookup.TextFileInitializer(_file(name, content), *key, *value, **options)
    return tf.lookup.StaticHashTable(lines, default)


def _vocabularies():
    """Each table, with the keys to look up."""
    line, number, words = (tf.string, -2), (tf.int64, -1), WORDS
    windows = b"\xef\xbb\xbfred\r\ngr\reen\r\nblue\r\r\npink"
    columns = b"red, +7 ,1.5e0\ngreen,-2,0x10\nblue,3, -.5 ,more\n"
    csv = {"delimiter": ",", "value_index_offset": 5}
    return [
        (_from_file("windows.txt", windows, line, number, -1), words),
        (
            _from_file("cut.txt", b"red\ngreen\n\n", line, number, -1, vocab_size=2),
            words,
        ),
        (
            _from_file("names.txt", b"a b\n c\n\r", number, line, "?"),
            np.int64([0, 1, 2]),
        ),
        (_from_file("a.csv", columns, (tf.string, 0), number, -1, **csv), words),
        (_from_file("b.csv", columns, (tf.string, 0), (tf.int32, 1), -1, **csv), words),
        (_from_file("c.csv", columns, (tf.string, 0), (tf.int64, 1), -1, **csv), words),
        (
            _from_file("d.csv", columns, (tf.string, 0), (tf.float32, 2), 0, **csv),
            words,
        ),
    ]


def _look_up(tables):
    return [table.lookup(tf.constant(keys)) for table, keys in tables]


@tensorflow_2
def vocabulary_files(module):
    tables = _vocabularies()
    module.tables = [table for table, _ in tables]
    module.text = tf.saved_model.Asset(_file("note.txt", b"a note\n"))
    return lambda x, n: [*_look_up(tables), tf.io.read_file(module.text)[None]]


@tensorflow_1
def vocabulary_files_1(x, n):
    return _look_up(_vocabularies())


@tensorflow_2
def mutable_tables(module):
    new = tf.lookup.experimental.MutableHashTable
    module.ids, module.empty = new("string", "int64", -1), new("int64", "float32", 0.5)
    module.ids.insert(WORDS[:3], np.int64([5, 6, 7]))

    def serve(x, n):
        keys, values = module.ids.export()
        order = tf.math.top_k(values, 3).indices
        own_defaults = tf.range(len(WORDS), dtype="int64")
        return [
            module.ids.lookup(WORDS, dynamic_default_values=own_defaults),
            tf.cond(n > 2, module.ids.size, module.empty.size),
            module.empty.lookup(tf.cast(n, "int64")),
            tf.gather(keys, order),
        ]

    return serve


@tensorflow_1
def init_op(x, n):
    """The init op assigns, updates and inserts, on a branch and in a loop too."""
    weight, average, total = (
        v1.get_variable(a, initializer=1.0 + len(a)) for a in ("w", "av", "sum")
    )
    derived = v1.get_variable(
        "derived",
        initializer=tf.gather([2.0, 3.0], 1) * average,
        collections=[v1.GraphKeys.LOCAL_VARIABLES],
    )
    with v1.get_default_graph().name_scope(None):  # or TensorFlow can't load it
        table = tf.lookup.experimental.MutableHashTable("int32", "float32", -1.0)
    v1.get_default_session().run(table.insert([1, 3], [10.0, 30.0]))
    doubled = v1.while_loop(lambda s: s < 100, lambda s: s * 2, [average + 0])
    with tf.control_dependencies(
        [v1.assign(weight, doubled), table.remove(tf.constant([1]))]
    ):
        added = v1.cond(average > 0, lambda: v1.assign_add(total, 2.0) + 0, lambda: 0.0)
    v1.add_to_collection(v1.GraphKeys.TABLE_INITIALIZERS, table.insert(6, added))
    rows = _weights("rows", 3, 4)
    with tf.control_dependencies([v1.scatter_update(rows, [1], [[1.0, 2, 3, 4]])]):
        repeated = v1.scatter_add(rows, [1, 0, 1], 0.5)
    v1.add_to_collection(v1.GraphKeys.TABLE_INITIALIZERS, tf.group(repeated))
    return [x * weight + total + derived, table.lookup(n), tf.identity(rows)]


@tensorflow_1
def effects_on_branches(x, n):
    @Defun(tf.float32, tf.int32)
    def checked(x, n):
        def never():
            tf.raw_ops.Assert(condition=False, data=[n])
            return x

        tf.debugging.assert_positive(n)
        return v1.cond(n > 99, never, lambda: x * 2)

    return [checked(x, n)]


@tensorflow_2
def wrapped_tables(module):
    """The inner model's table nodes are copied into each function that uses them."""
    scratch = Path(_FILES.name, "inner")
    PROGRAMS["vocabulary_files_1, references"](str(scratch))
    module.inner = tf.saved_model.load(str(scratch))
    inner = module.inner.signatures["serving_default"]

    def serve(x, n):
        first = tf.cond(
            n > 2, lambda: inner(x=x, n=n)["y0"], lambda: -inner(x=x, n=n)["y3"]
        )
        return [first, inner(x=x, n=n)["y6"]]

    return serve


def hub_module(folder):
    """It has no saver and no init op, and a variable in parts."""
    with tf.Graph().as_default(), v1.Session() as session:
        x, n = v1.placeholder("float32", (None, 4), "x"), v1.placeholder(
            "int32", (), "n"
        )
        parts = v1.fixed_size_partitioner(3)
        rows = v1.get_variable("rows", (7, 4), partitioner=parts, use_resource=False)
        scale = v1.get_variable("scale", (4,), use_resource=True)
        results = [x * scale + tf.gather(rows, n), *_look_up(_vocabularies()[:1])]
        session.run(v1.global_variables_initializer())
        outputs = {f"y{at}": y for at, y in enumerate(results)}
        signature = v1.saved_model.predict_signature_def({"x": x, "n": n}, outputs)
        builder = v1.saved_model.Builder(folder)
        builder.add_meta_graph_and_variables(
            session,
            ["serve"],
            {"serving_default": signature},
            assets_collection=v1.get_collection(v1.GraphKeys.ASSET_FILEPATHS),
        )
        meta = builder._saved_model.meta_graphs[0]
        meta.ClearField("saver_def")
        meta.collection_def.pop("savers", None)
        builder.save()
    return ROWS


PROGRAMS["hub_module"] = hub_module


def setters(folder):
    """Two of its signatures only assign, and give nothing."""
    module = tf.Module()
    module.count = tf.Variable(4)

    def signature(function, *specs):
        return tf.function(function, input_signature=specs, autograph=False)

    def assign(n=0):
        module.count.assign(n)
        return {}

    n = tf.TensorSpec((), "int32", "n")
    signatures = {
        "reset": signature(assign),
        "serving_default": signature(lambda n: n + 1, n),
        "set": signature(assign, n),
    }
    tf.saved_model.save(module, folder, signatures)
    return [{"n": np.int32(1)}]


PROGRAMS["setters"] = setters
