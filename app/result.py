"""A result, and the record that is stored of it. Neither holds rows of data or a dataset's id."""

import json
from dataclasses import dataclass

import numpy as np
from pydantic import TypeAdapter

from oddsmith.app.spec import Spec
from oddsmith.engine.evidence.findings import Findings, HypothesisResult
from oddsmith.engine.models.advice import Advice
from oddsmith.engine.models.classical import Classical
from oddsmith.engine.models.summary import Factor, Summary


@dataclass(frozen=True)
class Design:
    """The first parameters are the cells' means on each outcome, in this order; any others are slopes."""

    outcomes: list[str]
    factors: list[Factor]
    covariates: list[str]


@dataclass(frozen=True)
class Result(Findings):
    """`seconds` is the engine's time from the loaded table and the text to the Bayes factors and intervals."""

    excluded: int
    credible_level: float
    design: Design | None
    classical: Classical | None
    advice: list[Advice]
    seconds: float
    version: str

    @property
    def rows(self) -> list[HypothesisResult]:
        return [*self.hypotheses, *filter(None, [self.complement, self.unconstrained])]


RESULT = TypeAdapter(Result)


@dataclass(frozen=True)
class Record:
    """Enough to show a result, and to try other hypotheses on it. `summary` is None where the spec has it all."""

    spec: Spec
    summary: Summary | None
    result: Result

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
