"""The passes of `optimize`, in the order of a round."""

from opwright_runtime.graph.passes import Pass, fold_constants

from .batch_norms import fold_batch_norms
from .branches import resolve_branches
from .calls import inline_calls
from .control_edges import drop_idle_control_edges
from .identities import remove_identities
from .known_shapes import fold_known_shapes
from .pruning import prune

# Dead readers would block a fold, so pruning comes before it as well as first.
PASSES: tuple[Pass, ...] = (
    prune,
    inline_calls,
    drop_idle_control_edges,
    remove_identities,
    resolve_branches,
    fold_known_shapes,
    fold_constants,
    prune,
    fold_batch_norms,
)
