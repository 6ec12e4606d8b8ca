"""Small TensorFlow programs, each of which writes itself as a SavedModel.

Each takes a folder, and gives a list of feeds by the keys of `serving_default`.
"""

import tempfile

import numpy as np
import tensorflow as tf

v1 = tf.compat.v1
PROGRAMS = {}


def _random(*shape, seed=0):
    return np.random.default_rng(seed).normal(0, 1, shape).astype("float32")


ROWS = [{"x": _random(count, 4), "n": np.int32(count)} for count in (3, 1, 6)]


def tensorflow_2(build=None, *, options=None):
    """`build` makes its variables on a module, and gives a function of `x` and `n`."""
    if build is None:
        return lambda build: tensorflow_2(build, options=options)

    def export(folder):
        module = tf.Module()
        specs = [tf.TensorSpec((None, 4), name="x"), tf.TensorSpec((), "int32", "n")]
        module.serve = tf.function(
            build(module), input_signature=specs, autograph=False
        )
        tf.saved_model.save(module, folder, module.serve, options)
        return ROWS

    PROGRAMS[build.__name__] = export
    return build


def tensorflow_1(build):
    """`build` gives a list of results. It is exported with each kind of variable."""

    def export(folder, resources, as_text):
        v1.disable_control_flow_v2()
        try:
            with tf.Graph().as_default(), _session() as session:
                x = v1.placeholder("float32", (None, 4), "x")
                n = v1.placeholder("int32", (), "n")
                with v1.variable_scope("model", use_resource=resources):
                    results = build(x, n)
                session.run(v1.global_variables_initializer())
                signature = v1.saved_model.predict_signature_def(
                    {"x": x, "n": n}, {f"y{at}": y for at, y in enumerate(results)}
                )
                builder = v1.saved_model.Builder(folder)
                builder.add_meta_graph_and_variables(
                    session,
                    ["serve"],
                    {"serving_default": signature},
                    v1.get_collection(v1.GraphKeys.ASSET_FILEPATHS),
                    main_op=tf.group(
                        v1.tables_initializer(), v1.local_variables_initializer()
                    ),
                )
                builder.save(as_text)
        finally:
            v1.enable_control_flow_v2()
        return ROWS

    name = build.__name__
    PROGRAMS[f"{name}, references"] = lambda folder: export(folder, False, False)
    PROGRAMS[f"{name}, resources, text"] = lambda folder: export(folder, True, True)
    return build


def _session():
    return v1.Session(config=v1.ConfigProto(device_count={"CPU": 2}))


def _weights(name, *shape, **options):
    start = v1.random_normal_initializer(0, 0.5, seed=len(name))
    return v1.get_variable(name, shape, initializer=start, **options)


def _nested(x, n, w, b):
    def inner(j, h):
        return j + 1, tf.cond(j % 2 > 0, lambda: tf.tanh(h @ w), lambda: h * 0.5 + b)

    def outer(i, h):
        def looping():
            return tf.while_loop(lambda j, _: j < i, inner, [0, h])[1]

        return i + 1, tf.cond(tf.equal(i, 2), lambda: -h, looping)

    return tf.while_loop(lambda i, _: i < n, outer, [0, x])


def _sequences(x, n, w):
    def step(i, grown, joined):
        return i + 1, grown.write(i, x[i] * 2), tf.concat([joined, x[i]], 0)

    start = [
        0,
        tf.TensorArray("float32", 0, dynamic_size=True, clear_after_read=False),
        tf.zeros(0),
    ]
    shapes = [tf.TensorShape([]), tf.TensorShape(None), tf.TensorShape([None])]
    _, grown, joined = tf.while_loop(lambda i, *_: i < n, step, start, shapes)
    parts = tf.TensorArray("float32", 2, infer_shape=False).split(x, [1, n - 1])
    scattered = tf.TensorArray("float32", n).scatter(n - 1 - tf.range(n), x)
    return [
        tf.scan(lambda h, row: tf.tanh(tf.linalg.matvec(w, h) + row), x),
        tf.map_fn(lambda row: tf.foldl(tf.add, row), x),
        grown.stack(),
        grown.concat(),
        grown.gather([0, 0]),
        grown.size(),
        joined,
        parts.read(1),
        scattered.stack(),
    ]


def _table():
    entries = tf.lookup.KeyValueTensorInitializer([1, 3, 4], [0.5, 1.5, 2.5])
    return tf.lookup.StaticHashTable(entries, -1.0)


@tensorflow_1
def nested_frames(x, n):
    return _nested(x, n, _weights("w", 4, 4), _weights("bias", 4))


@tensorflow_1
def tensor_arrays(x, n):
    return _sequences(x, n, _weights("w", 4, 4))


@tensorflow_1
def slices_and_shards(x, n):
    with tf.device("/cpu:1"):
        rows = _weights("rows", 300, 4, partitioner=v1.fixed_size_partitioner(3))
    columns = _weights("cols", 4, 5, partitioner=v1.fixed_size_partitioner(2, axis=1))
    y = x @ tf.convert_to_tensor(columns)
    v1.train.MomentumOptimizer(0.1, 0.9).minimize(tf.reduce_sum(y))
    return [y, tf.convert_to_tensor(rows)[n * 40], _table().lookup(tf.range(n))]


@tensorflow_1
def variables_in_frames(x, n):
    table, kernel = _weights("table", 8, 4), _random(1, 1, 4, 4)

    def step(i, h):
        image = tf.nn.conv2d(h[None, None], kernel, 1, "SAME") * _random(4) + _random(4)
        image = tf.nn.conv2d(image, _weights("kernel", 1, 1, 4, 4), 1, "SAME")
        row = tf.cond(
            i > 1, lambda: tf.gather(table, i), lambda: tf.zeros(tf.shape(table)[1:])
        )
        return i + 1, tf.tanh(image[0, 0] + row)

    return tf.while_loop(lambda i, _: i < n, step, [0, x])


@tensorflow_1
def functions_in_frames(x, n):
    w = _weights("w", 4, 4)
    layer = tf.function(lambda h, w: (tf.tanh(h @ w) + 1, tf.constant(2.0)))

    def step(i, h):
        h, factor = tf.cond(i > 0, lambda: layer(h, w + 0), lambda: (h, 1.0))
        return i + 1, h * factor

    return tf.while_loop(lambda i, _: i < n, step, [0, x])


@tensorflow_1
def idle_updates(x, n):
    """Nothing reads `calls`, and `mean` changes only if `training` is fed."""
    training = v1.placeholder_with_default(False, (), "training")
    mean, calls = _weights("mean", 4), v1.get_variable("calls", initializer=0)
    local = [v1.GraphKeys.LOCAL_VARIABLES]
    scale = v1.get_variable("scale", initializer=_random(4), collections=local)

    def train():
        with tf.control_dependencies([v1.assign_sub(mean, x[0])]):
            return tf.identity(x)

    with tf.control_dependencies([v1.assert_positive(n)]):
        counted = v1.assign(calls, calls + 1)
    with tf.control_dependencies([counted]):
        return [tf.cond(training, train, lambda: x - mean) * scale]


@tensorflow_1
def embedding_in_parts(x, n):
    rows = _weights("rows", 20, 4, partitioner=v1.fixed_size_partitioner(3))
    return [v1.nn.embedding_lookup(rows, tf.cast(tf.abs(x) * 3, "int32") + n)]


@tensorflow_2
def branches_with_optionals(module):
    """A gradient makes each branch hand on what it computed along the way."""
    module.w = tf.Variable(_random(4, 4))

    def serve(x, n):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = tf.cond(n > 2, lambda: tf.tanh(tf.tanh(x @ module.w)), lambda: -x)
        return [y, tape.gradient(y, x)]

    return serve


@tensorflow_2
def nested_functions(module):
    module.w, module.b = tf.Variable(_random(4, 4)), tf.Variable(_random(4))
    return lambda x, n: _nested(x, n, module.w, module.b)


@tensorflow_2
def tensor_lists(module):
    module.w, module.empty = tf.Variable(_random(4, 4)), tf.Variable(_random(0, 2))
    return lambda x, n: [*_sequences(x, n, module.w), module.empty + 1]


@tensorflow_2
def cases_and_checks(module):
    module.w, module.table = tf.Variable(_random(8, 4)), _table()
    layer = tf.function(lambda x, n: (x + tf.gather(module.w, n), tf.shape(module.w)))

    def serve(x, n):
        tf.debugging.assert_positive(n)
        branches = [
            lambda: x,
            lambda: layer(x, n)[0],
            lambda: x * module.w.gather_nd([0]),
        ]
        chosen = tf.debugging.check_numerics(tf.switch_case(n, branches), "chosen")
        fixed = tf.raw_ops.StatelessIf(
            cond=True,
            input=[x],
            Tout=[tf.float32],
            then_branch=tf.function(tf.negative).get_concrete_function(x),
            else_branch=tf.function(tf.abs).get_concrete_function(x),
        )
        return [chosen, *layer(x, n), *fixed, module.table.lookup(tf.range(n))]

    return serve


_SMALL_SHARDS = tf.saved_model.SaveOptions(
    experimental_sharding_callback=tf.train.experimental.MaxShardSizePolicy(300)
)


@tensorflow_2(options=_SMALL_SHARDS)
def dtypes_and_shards(module):
    kinds = ("float16", "float64", "int8", "int64", "uint16", "complex64", "bool")
    module.all = [tf.Variable((_random(9, 7) ** 2).astype(kind)) for kind in kinds]
    module.all += [
        tf.Variable([b"", b"caf\xc3\xa9", b"\0" * 200 + b"!"]),
        tf.Variable(_random(2, 3), shape=tf.TensorShape(None)),
        tf.Variable(2.5),
    ]
    module.half = tf.Variable(tf.cast(_random(4), "bfloat16"))
    return lambda x, n: [
        x + tf.cast(module.half, "float32"),
        *map(tf.identity, module.all),
    ]


@tensorflow_2
def saved_twice(module):
    """A model that holds another, as those built on TensorFlow Hub's do."""
    with tempfile.TemporaryDirectory() as scratch:
        PROGRAMS["nested_functions"](scratch)
        module.inner = tf.saved_model.load(scratch)
    return lambda x, n: module.inner.serve(x, n)[1] + 1


@tensorflow_2
def detection(module):
    module.image = tf.Variable(_random(1, 9, 9, 2))

    def serve(x, n):
        boxes, scores = tf.sigmoid(x), tf.sigmoid(x[:, 0])
        kept = tf.image.non_max_suppression(boxes, scores, 4, 0.1)
        soft = tf.image.non_max_suppression_with_scores(
            boxes, scores, 4, soft_nms_sigma=0.5
        )
        crops = tf.image.crop_and_resize(
            module.image, tf.gather(boxes, kept), kept * 0, (3, 3)
        )
        return [kept, *soft, crops]

    return serve
