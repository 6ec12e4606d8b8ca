"""Compares the bundled gradient formulas with tf.GradientTape. Needs TensorFlow.

Run as `python -m tests.oracle.gradients`. It takes the options of `ops`, prints the same
table, and exits with 1 if any gradient differs, or if an op's was never compared.
"""

import sys
from collections import defaultdict
from contextlib import closing

import numpy as np

import opwright_tf
from opwright_runtime import errors, vjp
from opwright_runtime.gradients import gradient_of
from tests.oracle import gradient_differences, ops
from tests.oracle.calls import Outcome, flatten
from tests.oracle.differences import Case
from tests.oracle.judging import DIFFERENT, SKIPPED, VALID, Verdict, op_named
from tests.oracle.peer import Peer, PeerLost
from tests.oracle.stand_ins import restate, restate_grads

# In 16 bits, TensorFlow's own formulas round after every step.
DTYPES = ("float32", "float64", "complex64", "complex128")
# A formula is several steps, whose terms are near 1 and may cancel.
UNITS = 512


def judge(script, peer):
    """Nothing for a call that is invalid, or has no input to differentiate."""
    call = script[0]._replace(
        inputs={name: _moderate(value) for name, value in script[0].inputs.items()}
    )
    op, function = op_named(call.op), opwright_tf.dialect.function(call.op)
    try:
        result = function(**call.inputs, **call.attrs)
    except errors.OpError:
        return
    results = result if len(op.signature.outputs) > 1 else [result]
    rng = np.random.default_rng(0)
    grads = {
        arg.param: _each(lambda array: _random_like(rng, array), entry)
        for arg, entry in zip(op.signature.outputs, results, strict=True)
        if arg.name in gradient_of(op).outputs
    }
    with_formulas = [
        call.inputs[arg.param]
        for arg in op.signature.inputs
        if arg.name in gradient_of(op).inputs
    ]
    arrays = flatten([*grads.values(), *with_formulas])
    if flatten([*grads.values()]) and all(a.dtype.name in DTYPES for a in arrays):
        yield call, _verdict(call, grads, peer)


def _verdict(call, grads, peer):
    try:
        found = vjp(
            opwright_tf.dialect.function(call.op), call.inputs, grads, **call.attrs
        )
    except errors.OpError as error:
        found, ours = {}, Outcome(None, type(error).__name__, str(error))
    else:
        for name in gradient_differences.INPUTS_NOT_COMPARED.get(call.op, ()):
            del found[name]
        # In the layout of the call that TensorFlow gets.
        restated = restate(call._replace(inputs={**call.inputs, **found}))[0].inputs
        ours = Outcome(flatten([restated[name] for name in found]))
    taped = restate(call)[0]._replace(
        grads=restate_grads(call, flatten([*grads.values()])), sources=[*found]
    )
    try:
        (theirs,) = peer.run([taped])
    except PeerLost as lost:
        return Verdict(SKIPPED, str(lost))
    if ours.error or theirs.error:
        fault = f"{ours.error or 'a result'} against {theirs.error or 'a result'}"
    elif not (fault := _mismatch(ours.arrays, theirs.arrays, call)):
        return Verdict(VALID)
    case = Case(taped._replace(op=call.op, attrs=call.attrs), ours, theirs)
    if reason := gradient_differences.excuse_for_gradient(case):
        return Verdict(SKIPPED, reason)
    sides = f"opwright:   {ours}\nTensorFlow: {theirs}"
    return Verdict(DIFFERENT, fault, f"{call}\n{sides}")


@np.errstate(all="ignore")
def _mismatch(ours, theirs, call):
    if [(a.dtype, a.shape) for a in ours] != [(a.dtype, a.shape) for a in theirs]:
        return "dtypes or shapes"
    # The resizes compute in float32, whatever their dtype.
    narrow = [np.float32] if call.op.startswith("ResizeBilinear") else []
    for mine, other in zip(ours, theirs, strict=True):
        inexact = [a.dtype for a in call.arrays() if a.dtype.name in DTYPES]
        epsilon = max(np.finfo(dtype).eps for dtype in (*inexact, *narrow))
        is_close = np.abs(mine - other) <= UNITS * epsilon * np.maximum(abs(other), 1)
        # At a pole, the order of the steps decides between NaN and an infinity.
        if not (is_close | ~(np.isfinite(mine) | np.isfinite(other))).all():
            return f"{mine.dtype} values"
    return ""


def _moderate(value):
    """Zeros and ties stay, so the two sides must also agree at the kinks."""

    def moderate(array):
        if array.dtype.name not in DTYPES:
            return array
        size = np.abs(array)
        return np.where((size == 0) | ((size > 0.01) & (size < 10)), array, 1)

    return _each(moderate, value)


@np.errstate(invalid="ignore")  # an array of integers is never used
def _random_like(rng, array):
    real, imaginary = rng.normal(size=(2, *array.shape))
    values = real + 1j * imaginary if array.dtype.kind == "c" else real
    return np.asarray(values).astype(array.dtype)


def _each(function, entry):
    return [*map(function, entry)] if isinstance(entry, list) else function(entry)


def main():
    options, chosen = ops.parse_options(__doc__)
    tallies = defaultdict(ops.Tally)
    with closing(Peer()) as peer:
        ops.print_head(peer)
        for opcode in chosen:
            if reason := gradient_differences.GRADIENTS_NOT_COMPARED.get(opcode):
                print(f"{opcode:<{ops.WIDTH}}not compared: {reason}")
            elif gradient_of(op_named(opcode)).outputs:
                ops.compare(
                    opcode, lambda script: judge(script, peer), tallies, options
                )
    return ops.conclude(tallies)


if __name__ == "__main__":
    sys.exit(main())
