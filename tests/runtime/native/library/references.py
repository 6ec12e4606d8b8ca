import numpy as np


def affine(x, weight, bias, *, counts):
    wide = x.dtype if x.dtype.itemsize > 2 else np.float32
    y = x.astype(wide) * weight.astype(wide)
    y = y if bias is None else y + bias.astype(wide)
    return y.astype(x.dtype), (x < 0).sum(-1, np.int64) if counts else None
