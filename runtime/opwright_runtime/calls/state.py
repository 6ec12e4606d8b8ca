"""What stateful kernels keep between calls, and how a blocked one is released."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from .counters import Counters, Fingerprint, fingerprint
from .seeds import fresh_seed, take_seed

_T = TypeVar("_T")


class Store:
    """Objects by key, each made once however many threads ask for it."""

    def __init__(self) -> None:
        self._objects: dict[Hashable, Any] = {}

    def get(self, key: Hashable, create: Callable[[], _T]) -> _T:
        """The object under `key`. In a race `create` may run twice, but one wins."""
        found: _T
        try:
            found = self._objects[key]
        except KeyError:
            found = self._objects.setdefault(key, create())
        return found

    def find(self, key: Hashable) -> Any | None:
        """The object under `key`, if there is one."""
        return self._objects.get(key)

    def advance(self, amount: int) -> int:
        """Adds to the store's 64-bit counter, and returns its value from before.

        The caller does the locking, with one lock for all of an op's stores.
        """
        return self.get(Counters, Counters).advance((1, 0), amount)


class LazyStore(Store):
    """The state that `owner` keeps for one op or node, with one set of attr values.

    It exists once something is put in it, so calls with ever-new attrs leave nothing
    behind unless their kernel does. Its counter alone takes about 40 bytes.
    """

    def __init__(self, owner: Store, key: tuple[Hashable, Hashable]) -> None:
        """`key` is the op or node, and the `value_key` of its attrs."""
        super().__init__()
        self._owner, self._key = owner, key
        self._counter: tuple[Counters, Fingerprint] | None = None

    def get(self, key: Hashable, create: Callable[[], _T]) -> _T:
        found: _T
        try:
            found = self._objects[key]
        except KeyError:
            store = self._owner.get(self._key, Store)
            self._objects = store._objects
            found = store.get(key, create)
        return found

    def find(self, key: Hashable) -> Any | None:
        store: Store | None = self._owner.find(self._key)
        return None if store is None else store.find(key)

    def advance(self, amount: int) -> int:
        if self._counter is None:
            subject, attrs = self._key
            counters = self._owner.get((Counters, subject), Counters)
            self._counter = counters, fingerprint(repr(attrs))
        counters, key = self._counter
        return counters.advance(key, amount)


class Cancellation:
    """A one-way switch that wakes the calls waiting on it, as closing a session does."""

    def __init__(self) -> None:
        self.cancelled = False
        # No lock, which Ctrl-C or a fork could leave held. Each side writes before it
        # reads, so a watcher is either woken or finds `cancelled` set.
        self._callbacks: dict[object, Callable[[], object]] = {}

    def cancel(self) -> None:
        try:
            self.cancelled = True
            self._wake_all()
        except KeyboardInterrupt:  # nothing else may ever wake those who still wait
            self._wake_all()
            raise

    @contextmanager
    def watch(self, wake: Callable[[], object]) -> Iterator[None]:
        """Call `wake` on a cancel during the block. Check `cancelled` once inside."""
        key = object()
        try:
            self._callbacks[key] = wake
            yield
        finally:
            self._callbacks.pop(key, None)

    def _wake_all(self) -> None:
        for wake in self._callbacks.copy().values():
            wake()


class KernelContext:
    """The first argument of the kernel of a `stateful` or `random` op."""

    __slots__ = (
        "cancellation",
        "deadline",
        "in_graph",
        "resources",
        "seed",
        "session_state",
        "state",
    )

    def __init__(
        self,
        state: Store,
        resources: Store,
        deadline: float | None = None,
        cancellation: Cancellation | None = None,
        in_graph: bool = False,
        session_state: Store | None = None,
        seed: int | None = None,
    ) -> None:
        self.state = state
        """The op's own: per session and node in a graph, per op and attrs outside."""
        self.session_state = session_state or state
        """Shared by all nodes of one session. Outside a graph, it is `state`."""
        self.resources = resources
        """Shared by every op and session."""
        self.deadline = deadline
        """When to give up waiting, on the clock of `time.monotonic`; None for never."""
        self.cancellation = cancellation or _NEVER
        self.in_graph = in_graph
        self.seed = seed
        """A 63-bit int for a `random` op, and None for any other."""


class Scope:
    """The state of direct calls, and the resources that they share with sessions."""

    def __init__(self) -> None:
        self.states = Store()
        self.contexts: WeakKeyDictionary[object, KernelContext] = WeakKeyDictionary()
        """By finder, and only for as long as that is remembered."""
        self.resources = Store()


_NEVER = Cancellation()
_PROCESS_SCOPE = Scope()
_scope = ContextVar("opwright_scope", default=_PROCESS_SCOPE)
current_scope = _scope.get


class ContextFinder:
    """Gives the context of direct calls with one op and attrs, in the current scope."""

    def __init__(self, key: tuple[Hashable, Hashable]) -> None:
        self._key = key
        self._usual = self._create(_PROCESS_SCOPE)

    def find(self) -> KernelContext:
        scope = current_scope()
        if scope is _PROCESS_SCOPE:
            return self._usual
        context = scope.contexts.get(self)
        if context is None:
            context = scope.contexts[self] = self._create(scope)
        return context

    def find_with_seed(self) -> KernelContext:
        """For a `random` op: with the seed that its caller gave, or a fresh one."""
        shared, seed = self.find(), take_seed()
        seed = fresh_seed() if seed is None else seed
        return KernelContext(shared.state, shared.resources, seed=seed)

    def _create(self, scope: Scope) -> KernelContext:
        return KernelContext(LazyStore(scope.states, self._key), scope.resources)


@contextmanager
def fresh_state() -> Iterator[None]:
    """Start from nothing: seeded ops restart, and no shared queue exists yet.

    It holds for the current thread or task, and for sessions created inside it.
    """
    with in_scope(Scope()):
        yield


@contextmanager
def in_scope(scope: Scope) -> Iterator[None]:
    token = _scope.set(scope)
    try:
        yield
    finally:
        _scope.reset(token)
