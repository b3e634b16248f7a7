"""A result, and the record that is stored of it. Neither holds rows of data or a dataset's id."""

import json
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from oddsmith.app.priors import PriorDescription
from oddsmith.app.series.results import PlanResult, Registered, Synthesis
from oddsmith.app.spec import Spec
from oddsmith.engine.errors import InputError
from oddsmith.engine.evidence.direction import Direction
from oddsmith.engine.evidence.estimation import Estimate
from oddsmith.engine.evidence.findings import Findings, HypothesisResult
from oddsmith.engine.evidence.inclusion import ModelComparison
from oddsmith.engine.models.advice import Advice
from oddsmith.engine.models.classical import Classical
from oddsmith.engine.models.counts import Independence
from oddsmith.engine.models.generalized import Fitted
from oddsmith.engine.models.samples import Sample
from oddsmith.engine.models.summary import Factor, Summary


@dataclass(frozen=True)
class Design:
    """The first parameters are the cells' means on each outcome, in this order; any others are slopes."""

    outcomes: list[str]
    factors: list[Factor]
    covariates: list[str]
    within: list[Factor]

    @classmethod
    def of(cls, summary: Summary) -> "Design":
        return cls(summary.outcomes, summary.factors, summary.covariates, summary.within)


@dataclass(frozen=True)
class StepReport:
    """A step that prepared the data, and how many rows it removed."""

    text: str
    removed: int


@dataclass(frozen=True)
class Particulars:
    """Of a model of other things than means. `ratios` are exp of its slopes and of its contrasts between groups."""

    parameters: str
    prior: str
    ratio: str | None = None
    ratios: list[Estimate] = field(default_factory=list)
    counts: dict[str, dict[str, int]] = field(default_factory=dict)
    independence: Independence | None = None


@dataclass(frozen=True)
class SingleTest(Direction):
    """A t test or correlation. `points` has the value of each hypothesis that is an equality."""

    sample: Sample
    prior: PriorDescription
    points: dict[str, float]


@dataclass(frozen=True, kw_only=True)
class Result(Findings):
    """`seconds` is the engine's time from the loaded table and the text to the Bayes factors and intervals.

    Of several t tests or correlations this is the first, and the `others` follow. A registration has
    only the texts of its hypotheses, as `frozen`.
    """

    excluded: int = 0
    credible_level: float
    seconds: float
    version: str
    design: Design | None = None
    classical: Classical | None = None
    advice: list[Advice] = field(default_factory=list)
    steps: list[StepReport] = field(default_factory=list)
    data_notes: list[str] = field(default_factory=list)
    anova: ModelComparison | None = None
    test: SingleTest | None = None
    particulars: Particulars | None = None
    others: "list[Result]" = field(default_factory=list)
    studies: Synthesis | None = None
    plan: PlanResult | None = None
    frozen: dict[str, str] | None = None
    registration: Registered | None = None

    @property
    def layout(self) -> str:
        """The name of its template, both for the page and for the paragraph."""
        return "studies" if self.studies else "plan" if self.plan else "frozen" if self.frozen else "study"

    @property
    def has_what_if(self) -> bool:
        return bool(self.hypotheses and (self.design or self.test))

    @property
    def has_look_alike(self) -> bool:
        return bool(self.design or (self.test and self.test.sample.statistic == "t"))

    @property
    def parts(self) -> "list[Result]":
        return [self, *self.others]

    @property
    def rows(self) -> list[HypothesisResult]:
        return [*self.hypotheses, *filter(None, [self.complement, self.unconstrained])]


RESULT = TypeAdapter(Result)


@dataclass(frozen=True)
class Registration:
    id: str
    date: datetime
    record: "Record"
    data_came_first: bool | None


@dataclass(frozen=True)
class Prepared:
    """What an analysis needs beside its spec: a dataset's statistics, the time that they took, and stored results."""

    summary: Summary | None = None
    samples: list[Sample] = field(default_factory=list)
    seconds: float = 0.0
    linked: "list[Record]" = field(default_factory=list)
    registration: Registration | None = None
    steps: list[StepReport] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    fitted: Fitted | None = None


@dataclass(frozen=True)
class Record:
    """Enough to show a result, and to try other hypotheses on it. `summary` is that of a linear model's dataset."""

    spec: Spec
    summary: Summary | None
    result: Result
    linked: "list[Record]" = field(default_factory=list)
    fitted: Fitted | None = None

    @property
    def predictions(self) -> str:
        """What it is about, in a line."""
        result = self.result
        if result.plan or result.frozen:
            texts = result.plan.texts if result.plan else (result.frozen or {}).values()
            return f"{'Plan' if result.plan else 'Registration'}: {'; '.join(texts)}"
        about = ", ".join(result.design.outcomes) if result.design else result.test.sample.name if result.test else ""
        if not result.hypotheses:
            return f"{'ANOVA of' if result.anova else 'A first look at'} {about or 'the data'}"
        return "Studies: " * bool(result.studies) + "; ".join(each.text for each in result.hypotheses)

    @property
    def label(self) -> str:
        return self.spec.title or "".join(filter(str.isprintable, self.predictions[:200]))

    @property
    def has_prior_check(self) -> bool:
        return (
            bool(self.result.hypotheses) and not self.result.studies and (self.spec.has_method or self.spec.is_single)
        )

    @property
    def prepared(self) -> Prepared:
        samples, result = [part.test.sample for part in self.result.parts if part.test], self.result
        return Prepared(
            self.summary, samples, linked=self.linked, steps=result.steps, notes=result.data_notes, fitted=self.fitted
        )

    def part(self, index: int) -> "Record":
        """With only one of its tests."""
        if not 0 <= index < len(self.result.parts):
            raise InputError(f"This result has no part {index}. Its parts count from 0 to {len(self.result.others)}.")
        return replace(self, result=replace(self.result.parts[index], others=[]))

    def to_json(self) -> str:
        return json.dumps({"format": 1, **self._stored()}, allow_nan=False)

    def _stored(self) -> dict[str, Any]:
        parts = {"spec": self.spec.public().model_dump(exclude_none=True), "result": RESULT.dump_python(self.result)}
        return {
            "summary": self.summary and stored_summary(self.summary),
            **parts,
            "fitted": self.fitted and vars(self.fitted),
            "linked": [each._stored() for each in self.linked],
        }

    @classmethod
    def from_json(cls, text: str) -> "Record":
        return cls._restored(json.loads(text))

    @classmethod
    def _restored(cls, stored: dict[str, Any]) -> "Record":
        if summary := stored["summary"]:
            factors = {name: [Factor(**factor) for factor in summary[name]] for name in _FACTORS}
            summary = Summary(**{**summary, **factors, **{name: np.array(summary[name]) for name in _ARRAYS}})
        linked = [cls._restored(each) for each in stored["linked"]]
        return cls(
            Spec.model_validate(stored["spec"]),
            summary,
            RESULT.validate_python(stored["result"]),
            linked,
            stored["fitted"] and Fitted(**stored["fitted"]),
        )


_FACTORS = ("factors", "within")
_ARRAYS = ("counts", "means", "scatters")


def stored_summary(summary: Summary) -> dict[str, Any]:
    return {
        **vars(summary),
        **{name: [vars(factor) for factor in getattr(summary, name)] for name in _FACTORS},
        **{name: getattr(summary, name).tolist() for name in _ARRAYS},
    }
