"""The web process's memory of recent answers."""

import asyncio
from collections import Counter, OrderedDict
from collections.abc import Callable, Coroutine, Hashable
from typing import Any, TypeVar

T = TypeVar("T")
Key = tuple[Hashable, ...]

_BUDGET = 32_000_000  # bytes
_USUAL = 20_000  # the weight of an answer that is not bytes


def _weight(value: object) -> int:
    return 1000 + len(value) if isinstance(value, bytes) else _USUAL


class Memory:
    """Those who ask at the same time share one computation, which ends when the last of them has left."""

    def __init__(self) -> None:
        self._known: OrderedDict[Key, Any] = OrderedDict()
        self._weight = 0
        self._pending: dict[Key, asyncio.Task[Any]] = {}
        self._waiting: Counter[Key] = Counter()

    async def get(self, key: Key, compute: Callable[[], Coroutine[Any, Any, T]]) -> T:
        value: T
        if key in self._known:
            self._known.move_to_end(key)
            value = self._known[key]
            return value
        if key not in self._pending:
            self._pending[key] = asyncio.create_task(compute())
        self._waiting[key] += 1
        try:
            value = await asyncio.shield(self._pending[key])
        finally:
            self._waiting[key] -= 1
            if not self._waiting[key]:
                del self._waiting[key]
                self._pending.pop(key).cancel()
        self._keep(key, value)
        return value

    def _keep(self, key: Key, value: object) -> None:
        if key not in self._known:
            self._known[key], self._weight = value, self._weight + _weight(value)
        while self._weight > _BUDGET:
            self._weight -= _weight(self._known.popitem(last=False)[1])

    def forget(self, deleted: str) -> None:
        """All whose key names this id."""
        for key in [key for key in self._known if deleted in key]:
            self._weight -= _weight(self._known.pop(key))
