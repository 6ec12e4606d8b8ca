"""A pass manager, and the passes that hold for the ops of any library."""

from .common_subexpressions import merge_common_subexpressions
from .constant_folding import fold_constants
from .dead_nodes import remove_dead_nodes
from .manager import Pass, PassReport, run_passes

__all__ = [
    "Pass",
    "PassReport",
    "fold_constants",
    "merge_common_subexpressions",
    "remove_dead_nodes",
    "run_passes",
]
