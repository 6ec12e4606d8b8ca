"""The functions under JAX's transformations, beside the same in `jax.numpy`."""

from functools import partial

import numpy as np
import pytest

from opwright_runtime import errors

jax = pytest.importorskip("jax")
jnp = jax.numpy
ops = pytest.importorskip("opwright_tf.jax")

X = np.linspace(-1, 2, 24, dtype=np.float32).reshape(4, 2, 3)
WEIGHT = np.array([0.5, -2, 3], np.float32)


def assert_same(program, ours, theirs, *arguments):
    """`program` takes the function to use, and then the arguments."""
    actual, expected = (
        jax.jit(partial(program, f))(*arguments) for f in (ours, theirs)
    )
    close = partial(np.testing.assert_allclose, rtol=1e-5, atol=1e-6, strict=True)
    jax.tree.map(close, actual, expected)


def gradients(function, *arguments):
    def loss(arguments):
        return jnp.abs(jnp.sin(function(*arguments)) + 2).sum()

    return jax.value_and_grad(loss)(arguments)


def test_an_eager_gradient():
    assert jax.grad(lambda x: ops.mul(x, ops.add_v2(x, 1)))(3.0) == 7


def test_the_third_derivative():
    def third(function, x):
        return jax.grad(jax.grad(jax.grad(function)))(x)

    assert_same(third, ops.tanh, jnp.tanh, 0.3)


def test_complex_gradients_follow_jax():
    z = np.array([1 + 2j, -0.5j], np.complex64)
    assert_same(gradients, ops.mul, jnp.multiply, z, z[::-1] / 3)
    assert_same(gradients, ops.complex_abs, jnp.abs, z)


def test_a_formulas_number_isnt_rounded_to_16_bits(own):
    x = jnp.ones(70000, jnp.float16)
    (grad,) = jax.vjp(own.average, x)[1](x * 35000)
    assert grad[0] == pytest.approx(0.5, rel=1e-3)


def test_only_an_input_that_is_differentiated_needs_a_formula(own):
    x = jnp.ones(2)
    assert jax.jit(jax.grad(lambda w, x: own.center(x) @ w))(x, x).tolist() == [0, 0]
    assert jax.grad(lambda x: x[ops.arg_max(x, 0)])(x).tolist() == [1, 0]
    with pytest.raises(errors.UnimplementedError, match="Center: .* no gradient"):
        jax.grad(lambda x: own.center(x).sum())(x)


def test_a_second_derivative_doesnt_take_a_saved_output_for_a_constant(own):
    first = jax.grad(lambda x: own.square(x[None])[0])
    assert jax.jit(first)(3.0) == 6
    with pytest.raises(errors.UnimplementedError, match="the saved output twice"):
        jax.grad(first)(3.0)


def test_scan_and_checkpoint(own):
    def program(scale, x, weight):
        @jax.checkpoint
        def step(carry, row):
            return jnp.tanh(scale(carry + row, weight)), None

        return jax.lax.scan(step, x[0], x)[0]

    def with_gradients(scale, *arguments):
        return gradients(partial(program, scale), *arguments)

    assert_same(with_gradients, own.scale, jnp.multiply, X, WEIGHT)


def test_a_recomputed_dropout_has_the_same_mask(own):
    def total(x, key):
        y = own.dropout(x, key=key)
        return (y * y).sum() / 2, y

    function = jax.vmap(jax.grad(jax.checkpoint(total), has_aux=True), (None, 0))
    grads, y = jax.jit(function)(jnp.ones(64), jax.random.split(jax.random.key(0)))
    assert np.array_equal(grads, y) and y[0].tolist() != y[1].tolist()


def test_vmap_makes_one_call_along_an_independent_size(own, seen):
    y = jax.vmap(jax.vmap(own.scale, (0, None)), (1, None))(X, WEIGHT)
    assert np.array_equal(y, (X * WEIGHT).swapaxes(0, 1))
    assert [shape for shape, _ in seen] == [(2, 4, 3)]
    np.testing.assert_allclose(jax.vmap(own.rows)(X), X.sum(2))
    assert seen[1:] == [(8, 3)]


def test_vmap_loops_otherwise(own):
    def program(function, *arguments):
        return jax.vmap(function)(*arguments)

    assert_same(program, own.center, lambda x: x - x.mean(), X)
    assert_same(program, own.scale, jnp.multiply, X, X[:, 0])
    assert_same(program, own.center, lambda x: x, X[:0])


def test_gradients_for_each_example(own):
    def program(scale, x, weight):
        each = jax.vmap(partial(gradients, scale), (0, None))(x, weight)
        return each, gradients(jax.vmap(scale, (0, None)), x, weight)

    assert_same(program, own.scale, jnp.multiply, X, WEIGHT)


@pytest.mark.parametrize("check_vma", [True, False])
def test_shard_map_sums_a_replicated_weights_gradient(own, check_vma):
    mesh = jax.sharding.Mesh(jax.devices()[:2], "data")
    assert mesh.size == 2

    def program(scale, *arguments):
        sharded = jax.shard_map(
            jax.vmap(scale, (0, None)),
            mesh=mesh,
            in_specs=(jax.P("data"), jax.P()),
            out_specs=jax.P("data"),
            check_vma=check_vma,
        )
        return gradients(sharded, *arguments)

    assert_same(program, own.scale, jnp.multiply, X, WEIGHT)


@pytest.mark.parametrize("kind", ["Auto", "Explicit"])
def test_sharded_arrays_outside_shard_map(own, kind):
    types = (getattr(jax.sharding.AxisType, kind),)
    with jax.set_mesh(jax.make_mesh((2,), ("data",), axis_types=types)):
        x = jax.device_put(X, jax.P("data"))
        assert_same(gradients, own.scale, jnp.multiply, x, WEIGHT)


def exported(function, *shapes):
    scope = jax.export.SymbolicScope()
    types = [
        jax.ShapeDtypeStruct(jax.export.symbolic_shape(s, scope=scope), jnp.float32)
        for s in shapes
    ]
    allowed = [*map(jax.export.DisabledSafetyCheck.custom_call, ops.CUSTOM_CALLS)]
    return jax.export.export(jax.jit(function), disabled_checks=allowed)(*types)


def test_export_with_symbolic_sizes(own):
    def function(x, weight):
        rows = ops.reshape(own.scale(x, weight), [2 * x.shape[0], x.shape[2]])
        return own.take(ops.mean(rows, 1), [1, 0]).y

    def reference(x, weight):
        return (x * weight).mean(2).ravel()[np.array([1, 0])]

    program = exported(partial(gradients, function), "b, 2, d", "d")
    for x, weight in ((X, WEIGHT), (X[:1, :, :2], WEIGHT[:2])):
        assert_same(
            lambda f, *a: f(*a), program.call, partial(gradients, reference), x, weight
        )


def test_gradients_that_count_or_split_a_symbolic_size():
    def function(x):
        rows = ops.gather_v2(ops.concat_v2([x, X[0]], 0), [0, 2, 0], 0)
        return ops.top_kv2(x, 1).values.sum() + rows

    def reference(x):
        return x.max(1).sum() + jnp.concatenate([x, X[0]])[np.array([0, 2, 0])]

    program = exported(partial(gradients, function), "b, 3")
    assert_same(lambda f, x: f(x), program.call, partial(gradients, reference), X[1])


def test_a_rule_that_symbols_leave_open_is_checked_when_it_runs(own):
    program = exported(own.scale, "d", "d")
    with pytest.raises(Exception, match="D <= 1000"):
        program.call(jnp.ones(1001), jnp.ones(1001)).block_until_ready()


def test_a_stored_program_runs_in_a_new_process(workspace):
    program = exported(lambda x: ops.top_kv2(x, 1), "b, 3")
    workspace.write("program.bin", bytes(program.serialize()))
    workspace.write(
        "run.py",
        """\
        import jax, opwright_tf.jax

        program = jax.export.deserialize(bytearray(open("program.bin", "rb").read()))
        print(program.call(jax.numpy.array([[1.0, 7, 2]])).values.tolist())
        large = jax.numpy.ones((1500, 1500))
        opwright_tf.jax.mat_mul(large, large)  # Python ends while this runs
        """,
    )
    assert workspace.spawn("run", timeout=120) == (0, "[[7.0]]\n")
