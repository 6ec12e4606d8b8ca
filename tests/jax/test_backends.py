"""Back ends with `arrays: jax`, and devices."""

import numpy as np
import pytest

from opwright_runtime import errors, use_backend

jax = pytest.importorskip("jax")
jnp = jax.numpy
ops = pytest.importorskip("opwright_tf.jax")


def lowered(function, platform, size=4):
    traced = jax.jit(function).trace(jnp.ones(size))
    return traced.lower(lowering_platforms=(platform,)).as_text()


def test_a_pallas_kernel_has_the_specs_gradient(own, seen):
    x = jnp.arange(16.0).reshape(2, 8)
    y, pull_back = jax.vjp(jax.vmap(own.triple), x)
    assert np.array_equal(y, 3 * x) and np.array_equal(pull_back(x)[0], 3 * x)
    assert not seen


def test_the_reference_serves_other_calls_or_on_request(own, seen):
    assert own.triple(jnp.ones(2)).tolist() == [3, 3]
    with use_backend("reference"):
        y = own.triple(jnp.ones(8))
    assert y.tolist() == [3] * 8 and seen == ["numpy", "numpy"]


def test_numpy_callers_never_get_it(own, seen):
    import for_jax

    assert type(for_jax.triple([1] * 8)) is np.ndarray and seen == ["numpy"]


def test_each_device_gets_its_own_back_end(own):
    (name,) = own.CUSTOM_CALLS
    assert name in lowered(own.triple, "cpu")
    on_gpu = lowered(own.triple, "cuda")
    assert name not in on_gpu and "stablehlo.sign" in on_gpu


def test_a_device_without_a_kernel_is_refused(own):
    with pytest.raises(
        errors.UnimplementedError, match="Center: no kernel serves cuda"
    ):
        lowered(own.center, "cuda")
    with pytest.raises(errors.UnimplementedError, match="rocm: .* need cpu or cuda"):
        lowered(own.triple, "rocm")
    with pytest.raises(errors.UnimplementedError, match="'missing' can't be imported"):
        lowered(own.triple, "tpu")


def test_its_results_are_held_to_the_spec(own):
    with pytest.raises(errors.InternalError, match="Triple: .* must return shape"):
        own.triple(jnp.ones(6))


@pytest.mark.parametrize("backend", ["reference", "traced"])
def test_a_backward_pass_draws_on_the_forward_calls_back_end(own, backend):
    x, key = jnp.ones(50), jax.random.key(3)
    with use_backend(backend):
        y, pull_back = jax.vjp(lambda x: own.dropout(x, key=key), x)
    with use_backend("traced" if backend == "reference" else "reference"):
        assert np.array_equal(pull_back(x)[0], y)
    assert np.array_equal(y, jax.random.bernoulli(key, 0.5, [50])) == (
        backend == "traced"
    )
