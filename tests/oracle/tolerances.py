"""How far a float result may lie from TensorFlow's, in units of its dtype's epsilon.

Integers, bools and strings must be equal. So must floats, unless the op is listed here:
moving a value, or one correctly rounded operation, leaves no room for a difference.
"""

import re

import ml_dtypes
import numpy as np

from opwright_runtime.arrays import dtypes
from tests.oracle.magnitudes import adds_many_terms, polynomial_terms, term_magnitudes

# Both sides approximate the function to a few units in the last place.
FUNCTIONS = (
    "Exp|Expm1|Tan|Softsign|Log|Log1p|Pow|Sqrt|Rsqrt|Reciprocal|Erf|Erfc|Sin|Cos|Tanh|Sigmoid|Elu|Selu"
    "|Softplus|.*Normal|(Sqrt|Rsqrt|Reciprocal|Sigmoid|Tanh|Elu|Selu|Softplus|Softsign)Grad"
    "|NonMaxSuppressionV5|Atan2|Angle|ComplexAbs"
)
# TensorFlow forms exp(x) - 1 or log(1 + exp(x)), so its error is relative to that 1.
# So it is for complex functions, whose parts cancel in the same way.
NEAR_ONE = "Elu|Selu|Softplus"
# Their factors, such as 1 - y * y, may cancel.
POLYNOMIALS = "(Sigmoid|Tanh|Elu|Selu)Grad"
# One operation on complex numbers is several on reals.
COMPLEX_ARITHMETIC = "Mul|RealDiv|DivNoNan|Square|SquaredDifference|Abs|Sign"


def mismatches(call, ours, theirs, index=0):
    """Which elements of output `index` differ by more than rounding explains."""
    name = dtypes.name_of(theirs.dtype)
    kind = dtypes.kind_of(name)
    if kind not in ("float", "complex"):
        return np.asarray(ours != theirs)
    limits = ml_dtypes.finfo(name)
    if call.op == "ResizeBilinearGrad" and limits.bits > 32:  # its terms are float32
        limits = ml_dtypes.finfo("float32")
    ours, theirs = ours.astype(kind), theirs.astype(kind)
    units, scale = 0, np.abs(theirs)
    if adds_many_terms(call.op):
        # Rounding errors add up like a random walk. 16 bits have no digits to spare.
        terms = max(array.size for array in call.arrays()) / max(theirs.size, 1)
        units = 4 if limits.bits == 16 else 32 * max(terms, 1) ** 0.5
        scale = term_magnitudes(call, index, theirs).astype(float)
    elif re.fullmatch(FUNCTIONS, call.op):
        units = 2 if limits.bits == 16 else 16
        if call.op == "Pow" and limits.bits > 16:
            # As exp(y * log(x)), it turns the exponent's error into a relative one.
            units += np.nan_to_num(np.abs(np.log(scale)), posinf=0)
        if re.fullmatch(NEAR_ONE, call.op) or kind == "complex":
            scale = np.maximum(scale, 1)
        if re.fullmatch(POLYNOMIALS, call.op):
            scale = np.fmax(scale, polynomial_terms(call))
    elif kind == "complex" and re.fullmatch(COMPLEX_ARITHMETIC, call.op):
        units = 4
    # TensorFlow flushes results below the smallest normal number to zero.
    bound = np.nan_to_num(units * float(limits.eps) * scale, posinf=0) + float(
        limits.tiny
    )
    same = (ours == theirs) | (np.isnan(ours) & np.isnan(theirs))
    return ~(same | (np.abs(ours - theirs) <= bound))
