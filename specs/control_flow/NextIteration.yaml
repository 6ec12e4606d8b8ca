name: NextIteration
extends: _loop_edge
summary: Hands a tensor to a `Merge` in a loop's next iteration.
description: The loop ends when the inputs of all its `NextIteration` nodes are dead.
role: next_iteration
