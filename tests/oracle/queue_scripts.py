"""Draws scripts of queue calls. A count of the elements keeps any call from blocking."""

import numpy as np

from tests.oracle.calls import Call
from tests.oracle.drawing import DTYPES

STEPS = (
    *("Enqueue", "EnqueueMany") * 3,
    *("Dequeue", "DequeueMany", "DequeueUpTo") * 2,
    *("Size", "IsClosed", "Close"),
)


def draw_script(d, opcode):
    """Makes a queue with `opcode`, and uses it through the ops of the same version."""
    types = [d.pick(*DTYPES) for _ in range(d.int(1, 2))]
    # No size is 0: TensorFlow crashes on a batch of elements that hold no values.
    shapes = [d.ints(d.int(0, 2), 1, 3) for _ in types]
    if opcode.startswith("Padding"):
        shapes = [[d.pick(None, size) for size in shape] for shape in shapes]
    priority = opcode.startswith("Priority")
    attrs = {
        "component_types": types,
        "shapes": [] if d.rarely() and not priority else shapes,
        "capacity": d.pick(-1, 4, 9, 30),
    }
    if opcode.startswith("Random"):
        attrs.update(
            min_after_dequeue=d.int(0, 4), seed=d.int(1, 99), seed2=d.int(0, 9)
        )
    if priority:
        types, shapes = ["int64", *types], [[], *shapes]
    queue = _Queue(attrs, types, shapes, priority)
    suffix = "V2" if opcode.endswith("V2") else ""
    script = [Call(opcode, {}, attrs)]
    for step in [*d.rng.choice(STEPS, d.int(1, 25)), "Size"]:
        arguments = queue.arguments(d, step)
        if arguments is not None:
            script.append(Call(f"Queue{step}{suffix}", *arguments))
    return script


class _Queue:
    def __init__(self, attrs, types, shapes, priority):
        self.types, self.shapes, self.priority = types, shapes, priority
        self.has_shapes = bool(attrs["shapes"])
        self.capacity = np.inf if attrs["capacity"] < 0 else attrs["capacity"]
        self.reserve = attrs.get("min_after_dequeue", 0)
        self.size, self.closed = 0, False

    def arguments(self, d, step):
        """The inputs and attrs of a step, or None if it would block."""
        if step.startswith("Enqueue"):
            return self._enqueue(d, (d.int(0, 5),) if step.endswith("Many") else ())
        if step.startswith("Dequeue"):
            return self._dequeue(d, step)
        if step == "Close":
            self.closed = True
            return {}, {"cancel_pending_enqueues": d.pick(False, True)}
        return {}, {}

    def _enqueue(self, d, batch):
        count = batch[0] if batch else 1
        shapes = [(*batch, *(n or d.int(1, 3) for n in shape)) for shape in self.shapes]
        if self.has_shapes and d.rarely():
            shapes[-1] += (2,)
        elif not self.closed:
            if self.size + count > self.capacity:
                return None
            self.size += count
        return {"components": list(map(d.array, self.types, shapes))}, {}

    def _dequeue(self, d, step):
        attrs = {"component_types": self.types}
        count = 1 if step == "Dequeue" else d.int(-1, 6)
        inputs = {} if step == "Dequeue" else {"n": np.array(count, np.int32)}
        if count <= 0 or (inputs and not self.has_shapes):
            return inputs, attrs
        if count <= self.size - (0 if self.closed else self.reserve):
            self.size -= count
        elif not self.closed:
            return None
        elif step == "DequeueUpTo":
            if self.priority:  # TensorFlow would lose the elements
                return None
            self.size = 0
        return inputs, attrs
