"""A queue that moves one element at a time, written for clarity alone."""

import math
from dataclasses import dataclass, field


class FifoList(list):
    def take(self):
        return self.pop(0)

    def put_back(self, taken):
        self[:0] = taken


class ShuffleList(list):
    def __init__(self, words):
        self._words = iter(words)

    def take(self):
        index = next(self._words) % len(self)
        self[index], self[-1] = self[-1], self[index]
        return self.pop()

    def put_back(self, taken):
        self.extend(reversed(taken))


class HeapList(list):
    def append(self, element):
        super().append(element)
        self._rise(len(self) - 1)

    def take(self):
        first, last, hole = self[0], self.pop(), 0
        if self:
            while children := [
                i for i in (2 * hole + 2, 2 * hole + 1) if i < len(self)
            ]:
                child = min(children, key=lambda i: self[i][0])
                self[hole], hole = self[child], child
            self[hole] = last
            self._rise(hole)
        return first

    def put_back(self, taken):
        assert not taken

    def _rise(self, at):
        while at and self[parent := (at - 1) // 2][0] > self[at][0]:
            self[parent], self[at], at = self[at], self[parent], parent


@dataclass(eq=False)
class Request:
    op: str
    elements: list = field(default_factory=list)
    """What an enqueue has yet to add, or what a dequeue has taken."""
    n: int = 0
    outcome: str | None = None


class ModelQueue:
    def __init__(self, items, capacity, reserve):
        self.items = items
        self.capacity = math.inf if capacity < 0 else capacity
        self.reserve = reserve
        self.closed = False
        self.enqueues, self.dequeues = [], []

    def submit(self, request):
        is_dequeue = request.op.startswith("dequeue")
        if request.op == "close_now":
            self.closed, request.outcome = True, "ok"
        elif request.op != "close" and not (request.n or request.elements):
            request.outcome = "ok"
        else:
            (self.dequeues if is_dequeue else self.enqueues).append(request)
        self._settle()

    def cancel(self, request):
        request.outcome = "CancelledError"
        if request in self.dequeues:
            self.items.put_back(request.elements)
            self.dequeues.remove(request)
        else:
            self.enqueues.remove(request)
        self._settle()

    def _settle(self):
        while self._run(self.enqueues, self._enqueue) | self._run(
            self.dequeues, self._dequeue
        ):
            pass

    def _run(self, line, step):
        moved = False
        while line and step(line[0]):
            moved = True
            if line[0].outcome:
                line.pop(0)
        return moved

    def _enqueue(self, request):
        if self.closed:
            request.outcome = "CancelledError"
        elif request.op == "close":
            self.closed, request.outcome = True, "ok"
        elif len(self.items) < self.capacity:
            self.items.append(request.elements.pop(0))
            request.outcome = None if request.elements else "ok"
        else:
            return False
        return True

    def _dequeue(self, request):
        missing = request.n - len(request.elements)
        if self.closed and len(self.items) < missing:
            self.items.put_back(request.elements)
            request.elements, request.n = [], len(self.items)
            if request.op != "dequeue_up_to" or not self.items:
                request.outcome = "OutOfRangeError"
            return True
        needed = missing if isinstance(self.items, HeapList) else 1
        if len(self.items) - needed < (0 if self.closed else self.reserve):
            return False
        request.elements.append(self.items.take())
        request.outcome = "ok" if missing == 1 else None
        return True
