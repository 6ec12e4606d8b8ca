"""What the torch references share."""

import torch
from torch import Tensor


def widen(x: Tensor) -> Tensor:
    """16-bit floats are computed in float32, and rounded once at the end."""
    return x.to(torch.promote_types(x.dtype, torch.float32))


def halves(x: Tensor) -> tuple[Tensor, Tensor]:
    """Views of the two halves of the last axis."""
    middle = x.shape[-1] // 2
    return x[..., :middle], x[..., middle:]
