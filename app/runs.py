"""An analysis that outlives its request: its progress, and the secret that cancels it."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

A = TypeVar("A")
T = TypeVar("T")


@dataclass
class Run:
    secret: str = field(default_factory=lambda: secrets.token_urlsafe(16))
    task: asyncio.Task[None] | None = None
    progress: float = 0.0

    async def each(self, work: Callable[[A], Awaitable[T]], items: Sequence[A], at_once: int) -> list[T]:
        """Only a few items are under way at a time, so that several runs take turns and a cancelled one ends soon."""
        waiting, done = iter(enumerate(items)), dict[int, T]()

        async def lane() -> None:
            for index, item in waiting:
                done[index] = await work(item)
                self.progress = len(done) / len(items)

        lanes = [asyncio.create_task(lane()) for _ in range(at_once)]
        try:
            await asyncio.gather(*lanes)
        finally:
            for task in lanes:
                task.cancel()
        return [done[index] for index in range(len(items))]
