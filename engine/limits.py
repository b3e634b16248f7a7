"""How large a problem may be. A host chooses the limits, and they are checked before the work starts."""

from contextvars import ContextVar
from dataclasses import dataclass

from oddsmith.engine.errors import InputError


@dataclass(frozen=True)
class Limits:
    """`constraints` are those of one hypothesis, and `simulations` a plan's studies over all its sizes."""

    parameters: int = 200
    hypotheses: int = 50
    constraints: int = 500
    characters: int = 20_000
    nesting: int = 50
    simulations: int = 3_000_000
    table_bytes: int = 200_000_000


CEILING = Limits(1000, 500, 5000, 200_000, 100, 30_000_000, 900_000_000)  # the most that a host can allow
LIMITS = ContextVar("limits", default=Limits())  # noqa: B039 (it is frozen)


def check_parameters(count: int, what: str = "parameters", advice: str = "") -> None:
    if count > (most := LIMITS.get().parameters):
        raise InputError(f"This model has {count:,} {what}, and at most {most:,} are possible. {advice}".strip())
