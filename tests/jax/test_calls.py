"""Arguments, dtypes and errors."""

import numpy as np
import pytest

from opwright_runtime import errors

jax = pytest.importorskip("jax")
jnp = jax.numpy
ops = pytest.importorskip("opwright_tf.jax")


def test_attrs_and_named_outputs():
    attrs = ops.TopKV2.Attrs().IndexType(jnp.int16)
    best = jax.jit(lambda x: ops.top_kv2(x, 2, attrs=attrs))(jnp.array([3.0, 9, 4]))
    assert type(best) is ops.TopKV2.Outputs and isinstance(best.values, jax.Array)
    assert best.values.tolist() == [9, 4] and best.indices.dtype == jnp.int16


def test_lists_of_tensors():
    def function(x):
        return ops.split(0, ops.concat_v2((x, np.ones(2), [5, 6]), 0), num_split=2)

    halves = jax.jit(function)(jnp.zeros(2))
    assert [half.tolist() for half in halves] == [[0, 0, 1], [1, 5, 6]]


def test_attrs_reach_the_kernel_exactly(own, seen):
    for number in (True, 1, 0.1, float("-inf"), 1 - 2j):
        own.odd(jnp.ones(1), how='a "é"\0', number=number).block_until_ready()
        assert repr(seen.pop()) == repr((True, 'a "é"\0', number))


@pytest.mark.parametrize("dtype", ["bfloat16", "float8_e5m2", "complex64", "bool"])
@pytest.mark.parametrize("shape", [(), (0, 2), (3, 2)])
def test_dtypes_and_shapes(dtype, shape):
    x = np.arange(np.prod(shape)).reshape(shape).astype(dtype)
    y = ops.transpose(x, np.arange(x.ndim)[::-1])
    assert y.dtype == x.dtype and np.array_equal(y, x.T)


def test_a_traced_python_number_adopts_a_dtype():
    y = jax.jit(ops.mul)(jnp.ones(2, jnp.bfloat16), 2)
    assert y.dtype == jnp.bfloat16 and y.tolist() == [2, 2]
    with pytest.raises(errors.InvalidArgumentError, match="y must be int32 like x"):
        jax.jit(ops.mul)(jnp.arange(2), 0.5)


def test_a_wrong_shape_is_refused_while_tracing(own):
    with pytest.raises(errors.InvalidArgumentError, match="^Scale: weight"):
        jax.eval_shape(own.scale, jnp.ones((2, 3)), jnp.ones(4))


def test_a_size_must_not_be_traced():
    with pytest.raises(errors.UnimplementedError, match="as Python numbers"):
        jax.jit(ops.top_kv2)(jnp.ones(3), 2)
    for k in (1, 2):
        assert ops.top_kv2(jnp.ones(3), jnp.array(k)).values.shape == (k,)


def test_sizes_that_data_decides_serve_only_eager_calls():
    def function(x):
        return ops.dynamic_partition(x, [1, 0, 1], num_partitions=2)

    assert [part.tolist() for part in function(jnp.arange(3))] == [[1], [0, 2]]
    with pytest.raises(errors.UnimplementedError, match="tracing must know each size"):
        jax.jit(function)(jnp.arange(3))


def test_values_are_checked_when_the_program_runs(own):
    message = "InvalidArgumentError: Take: each element of at must be .*, got 3"
    with pytest.raises(Exception, match=message):
        jax.block_until_ready(jax.jit(own.take)(jnp.ones(3), jnp.array([3])))


@pytest.mark.parametrize(
    "how, message",
    [
        ("fail", "KeyError: 'no such thing'"),
        ("write", "read-only"),
        ("short", "InternalError: Odd: the kernel must return shape"),
    ],
)
def test_a_kernels_error_keeps_its_message(own, how, message):
    x = jnp.zeros(2)
    with pytest.raises(Exception, match=message):
        own.odd(x, how=how).block_until_ready()
    assert x.tolist() == [0, 0]


def test_a_kernel_gets_the_arrays_own_memory(own, seen):
    x = jnp.ones((100, 100))
    jax.jit(own.scale)(x, jnp.ones(100)).block_until_ready()
    assert seen == [(x.shape, x.unsafe_buffer_pointer())]


@pytest.mark.parametrize("x64", [False, True])
def test_an_op_of_int64_gets_int64(own, seen, x64):
    with jax.enable_x64(x64):
        x, at = jnp.arange(3, dtype=jnp.float32), jnp.array([2, 2, 0])
        assert jax.jit(own.take)(x, at).scaled.dtype == at.dtype
        grad = jax.jit(jax.grad(lambda x, at: own.take(x, at).y.sum()))(x, at)
    assert grad.tolist() == [1, 0, 2] and {*seen} == {np.dtype("int64")}


def test_an_integer_is_never_cut_to_32_bits(own):
    message = "holds 4294967296, which doesn't fit in int32; turn on jax_enable_x64"
    with pytest.raises(Exception, match=message):
        jax.block_until_ready(own.take(jnp.ones(2), [1], factor=2**32))
    for large in (np.array([2**32]), [2**32]):
        with pytest.raises(errors.InvalidArgumentError, match=message):
            ops.neg(large)
    with jax.enable_x64(True):
        assert ops.neg([2**32]).tolist() == [-(2**32)]


def test_eager_calls_compile_once(caplog):
    ops.gather_v2(jnp.ones(9), np.array([0, 1]), 0)
    x = jnp.ones(9)
    with jax.log_compiles():
        for at in range(9):
            ops.gather_v2(x, np.array([at, 1]), 0)
    assert not caplog.records


def test_no_tracer_is_kept(own):
    with jax.checking_leaks():
        jax.jit(jax.grad(lambda x: own.scale(x, x).sum()))(jnp.ones(7))


def test_a_key_is_the_seed(own):
    import for_jax

    x = np.ones(64, np.float32)
    for make in (jax.random.key, jax.random.PRNGKey):
        y = jax.jit(own.dropout)(x, key=make(5))
        assert y.tolist() == for_jax.dropout(x, rng=5).tolist()
    first, second = (own.dropout(x, key=jax.random.key(n, impl="rbg")) for n in (1, 2))
    assert first.tolist() != second.tolist()


def test_a_random_op_needs_one_key(own):
    for key in (None, 5, jax.random.split(jax.random.key(0))):
        with pytest.raises(errors.InvalidArgumentError, match="Dropout: .* one key"):
            own.dropout(jnp.ones(2), key=key)
