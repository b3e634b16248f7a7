"""A result, and the record that is stored of it. Neither holds rows of data or a dataset's id."""

import json
from dataclasses import dataclass, field, replace

import numpy as np
from pydantic import TypeAdapter

from oddsmith.app.priors import PriorDescription
from oddsmith.app.spec import Spec
from oddsmith.engine.errors import InputError
from oddsmith.engine.evidence.direction import Direction
from oddsmith.engine.evidence.findings import Findings, HypothesisResult
from oddsmith.engine.evidence.inclusion import ModelComparison
from oddsmith.engine.models.advice import Advice
from oddsmith.engine.models.classical import Classical
from oddsmith.engine.models.samples import Sample
from oddsmith.engine.models.summary import Factor, Summary


@dataclass(frozen=True)
class Design:
    """The first parameters are the cells' means on each outcome, in this order; any others are slopes."""

    outcomes: list[str]
    factors: list[Factor]
    covariates: list[str]


@dataclass(frozen=True)
class SingleTest(Direction):
    """A t test or correlation. `points` has the value of each hypothesis that is an equality."""

    sample: Sample
    prior: PriorDescription
    points: dict[str, float]


@dataclass(frozen=True)
class Result(Findings):
    """`seconds` is the engine's time from the loaded table and the text to the Bayes factors and intervals.

    Of several t tests or correlations this is the first, and the `others` follow.
    """

    excluded: int
    credible_level: float
    seconds: float
    version: str
    design: Design | None = None
    classical: Classical | None = None
    advice: list[Advice] = field(default_factory=list)
    anova: ModelComparison | None = None
    test: SingleTest | None = None
    others: "list[Result]" = field(default_factory=list)

    @property
    def parts(self) -> "list[Result]":
        return [self, *self.others]

    @property
    def rows(self) -> list[HypothesisResult]:
        return [*self.hypotheses, *filter(None, [self.complement, self.unconstrained])]


RESULT = TypeAdapter(Result)


@dataclass(frozen=True)
class Prepared:
    """A dataset's summary statistics, if the model needs them, and the time that they took."""

    summary: Summary | None = None
    samples: list[Sample] = field(default_factory=list)
    seconds: float = 0.0


@dataclass(frozen=True)
class Record:
    """Enough to show a result, and to try other hypotheses on it. `summary` is that of a linear model's dataset."""

    spec: Spec
    summary: Summary | None
    result: Result

    @property
    def prepared(self) -> Prepared:
        return Prepared(self.summary, [part.test.sample for part in self.result.parts if part.test])

    def part(self, index: int) -> "Record":
        """With only one of its tests."""
        if not 0 <= index < len(self.result.parts):
            raise InputError(f"This result has no part {index}. Its parts count from 0 to {len(self.result.others)}.")
        return replace(self, result=replace(self.result.parts[index], others=[]))

    def to_json(self) -> str:
        summary = self.summary and {
            **vars(self.summary),
            "factors": [vars(factor) for factor in self.summary.factors],
            **{name: getattr(self.summary, name).tolist() for name in _ARRAYS},
        }
        parts = {"spec": self.spec.public().model_dump(exclude_none=True), "result": RESULT.dump_python(self.result)}
        return json.dumps({"format": 1, "summary": summary, **parts}, allow_nan=False)

    @classmethod
    def from_json(cls, text: str) -> "Record":
        stored = json.loads(text)
        if summary := stored["summary"]:
            factors = [Factor(**factor) for factor in summary["factors"]]
            summary = Summary(**{**summary, "factors": factors, **{name: np.array(summary[name]) for name in _ARRAYS}})
        return cls(Spec.model_validate(stored["spec"]), summary, RESULT.validate_python(stored["result"]))


_ARRAYS = ("counts", "means", "scatters")
