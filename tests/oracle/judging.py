"""Runs a script on both sides, and says how each call's outcomes relate."""

import re
from typing import NamedTuple

import numpy as np

import opwright_tf
from opwright_runtime import TensorInfo, errors, fresh_state
from opwright_runtime.shapes import compatible
from tests.oracle import differences, tolerances
from tests.oracle.calls import flatten, run_script
from tests.oracle.differences import Case
from tests.oracle.peer import PeerLost
from tests.oracle.stand_ins import restate

VALID, REFUSED, SKIPPED, DIFFERENT = "valid", "same error", "skipped", "DIFFERENT"
_PROPER_ERRORS = set(errors.__all__) - {"InternalError"}


class Verdict(NamedTuple):
    kind: str
    reason: str = ""
    detail: str = ""


def op_named(opcode):
    return opwright_tf.dialect.node_class(opcode)._op


def judge(script, peer):
    """Each call with its verdict, up to the first after which the states may differ."""
    for call in script:
        for array in call.arrays():
            array.flags.writeable = False
    with fresh_state():
        ours = run_script(script, _call_op)
    for call, outcome in zip(script, ours, strict=False):
        if outcome.error and outcome.error not in _PROPER_ERRORS:
            yield call, Verdict(DIFFERENT, "opwright failed", f"{call}\n{outcome}")
            return
    stand_ins, restorers = zip(*map(restate, script), strict=True)
    try:
        theirs = peer.run(stand_ins)
    except PeerLost as lost:
        yield script[0], Verdict(SKIPPED, str(lost))
        return
    for index, (mine, other) in enumerate(zip(ours, theirs, strict=False)):
        if not other.error and not mine.error:
            other = other._replace(arrays=restorers[index](other.arrays))
        verdict = _compare(Case(script[index], mine, other))
        if verdict.kind == DIFFERENT:
            calls = "\n".join(map(str, script[: index + 1]))
            sides = f"opwright:   {mine}\nTensorFlow: {other}"
            verdict = verdict._replace(detail=f"{calls}\n{sides}{verdict.detail}")
        yield script[index], verdict
        if verdict.kind in (SKIPPED, DIFFERENT):
            return


def _call_op(call):
    result = opwright_tf.dialect.function(call.op)(**call.inputs, **call.attrs)
    op = op_named(call.op)
    if "handle" not in call.inputs:
        _check_shape_rule(op, call, flatten(result))
    return result


def _check_shape_rule(op, call, results):
    """The rule must allow the results, however much of the inputs is hidden from it."""
    attrs = op.signature.check_attrs(
        [call.attrs.get(attr.param, attr.default) for attr in op.signature.passed]
    )

    def info(value, keeps_value):
        if isinstance(value, list):
            return [info(item, keeps_value) for item in value]
        known = TensorInfo.of(value)
        return known if keeps_value else TensorInfo(known.dtype, known.shape)

    for keeps_value in (True, False):
        infos = [
            info(call.inputs[arg.param], keeps_value) for arg in op.signature.inputs
        ]
        outputs = op.infer(infos, attrs).outputs
        for output, result in zip(outputs, results, strict=True):
            assert compatible(output.shape, result.shape), f"the rule gives {outputs}"


@np.errstate(all="ignore")
def _compare(case):
    call, ours, theirs = case
    if ours.error and ours.error == theirs.error:
        return Verdict(REFUSED)
    if ours.error or theirs.error:
        reason = f"{ours.error or 'a result'} against {theirs.error or 'a result'}"
        verdict, listed = Verdict(DIFFERENT, reason), differences.ERRORS
    else:
        verdict, listed = _compare_arrays(case), differences.RESULTS
    if verdict.kind == DIFFERENT:
        for difference in _about(call, listed):
            if difference.applies(case):
                return Verdict(SKIPPED, difference.reason)
    return verdict


def _compare_arrays(case):
    call, ours, theirs = case
    forms = [[(a.dtype, a.shape) for a in side.arrays] for side in (ours, theirs)]
    if forms[0] != forms[1]:
        return Verdict(DIFFERENT, "dtypes or shapes")
    verdict = Verdict(VALID)
    for index, (mine, other) in enumerate(zip(ours.arrays, theirs.arrays, strict=True)):
        if index in differences.unspecified_outputs(call):
            continue
        wrong = tolerances.mismatches(call, mine, other, index)
        for difference in _about(call, differences.ELEMENTS):
            if wrong.any() and (wrong & (excused := difference.applies(case))).any():
                wrong, verdict = wrong & ~excused, Verdict(SKIPPED, difference.reason)
        if wrong.any():
            at = tuple(np.argwhere(wrong)[0].tolist())
            detail = f"\noutput {index} at {list(at)}: {mine[at]} against {other[at]}"
            return Verdict(DIFFERENT, f"{mine.dtype} values", detail)
    return verdict


def _about(call, listed):
    return [entry for entry in listed if re.fullmatch(entry.ops, call.op)]
