"""The parts of a result for combined studies, plans and registrations."""

from dataclasses import dataclass
from typing import Literal

from oddsmith.engine.evidence.estimation import ContrastEstimate
from oddsmith.engine.evidence.planning import Plan
from oddsmith.engine.evidence.synthesis import Combine
from oddsmith.engine.models.classical import Descriptive


@dataclass(frozen=True)
class StudyResult:
    """`statistic` is its t or r, and `meaning` says which way round a linked t test was."""

    label: str
    n: int
    statistic: str
    meaning: str
    hypotheses: dict[str, str]
    contrasts: list[ContrastEstimate]


@dataclass(frozen=True)
class Column:
    """Under one prior: a row for each study, and a total for each way to combine them."""

    prior: str
    studies: list[list[float]]
    totals: dict[Combine, list[float]]


@dataclass(frozen=True)
class Course:
    """A row for each study: of the studies up to it, of it given the earlier ones, and of all the others."""

    cumulative: list[list[float]]
    given_earlier: list[list[float]]
    leave_one_out: list[list[float]]


@dataclass(frozen=True)
class Synthesis:
    """Each row holds log Bayes factors against the unconstrained model, in the order of `names`.

    `no_common` says why the studies cannot share an effect. Otherwise `common` has that effect's estimates.
    """

    names: list[str]
    studies: list[StudyResult]
    columns: list[Column]
    courses: dict[Combine, Course]
    common: list[ContrastEstimate]
    no_common: str | None


@dataclass(frozen=True)
class PlanResult(Plan):
    """With what was assumed: an effect size and the prior's name, or each group's statistics."""

    texts: tuple[str, str]
    delta: float | None
    prior: str
    assumed: list[Descriptive]


@dataclass(frozen=True)
class Registered:
    """How an analysis stands to its registration. `data_came_first` is None where the server cannot tell."""

    id: str
    date: str
    data_came_first: bool | None
    hypotheses: dict[str, Literal["registered", "changed", "added"]]
    changes: list[str]
