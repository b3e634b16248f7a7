"""A job on its way to a worker, and what every place that runs jobs offers."""

from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Task:
    """`call` is the pickled job. A `lane` has workers of its own, which yield the processor by its `niceness`.

    A worker that last had a task `near` the same upload still holds that table.
    """

    call: bytes
    lane: str
    niceness: int
    seconds: float
    megabytes: float
    near: str | None = None


class Backend(Protocol):
    @property
    def size(self) -> int:
        """How many jobs it can compute at once."""

    async def start(self) -> None: ...

    async def execute(self, task: Task) -> bytes:
        """The job's pickled value or error. Cancelling this kills the job."""

    async def close(self) -> None: ...
