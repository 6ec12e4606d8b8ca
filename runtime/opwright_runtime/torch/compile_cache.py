"""Puts each library's declarations into the key of PyTorch's compile cache.

That cache knows an operator by its name alone, so it would serve the gradients and
shapes of an earlier spec.
"""

from typing import Any

import torch.compiler.config

from ..calls.op import Op
from ..frameworks.digests import digest_of

_ops: dict[str, dict[str, Op[Any]]] = {}
"""By package, and then by the name of their operator."""
_tags: dict[str, str] = {}


def declare(op: Op[Any], name: str) -> None:
    _ops.setdefault(op.dialect.name, {})[name] = op
    _tags.pop(op.dialect.name, None)


def add_to_key(op: Op[Any]) -> None:
    """Runs while an op is traced, and so after the user has set any tag of their own."""
    package = op.dialect.name
    if package not in _tags:
        _tags[package] = f";{package}={digest_of(_ops[package].values())}"
    config: Any = torch.compiler.config
    if _tags[package] not in config.cache_key_tag:
        config.cache_key_tag += _tags[package]
