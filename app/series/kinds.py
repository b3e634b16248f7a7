"""The parts of a spec for combining studies, planning one, and registering hypotheses."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from oddsmith.app.kinds import (
    Correlation,
    Estimates,
    GroupSummary,
    Kind,
    Name,
    Names,
    OnCorrelation,
    OnEffect,
    Strict,
    TTest,
)
from oddsmith.engine.evidence.synthesis import Combine
from oddsmith.engine.limits import CEILING
from oddsmith.engine.models.linear import Method

HIDDEN = "hidden"  # what a stored spec has in place of a link, which would open another result
MOST_STUDIES = 100


class Study(Strict):
    """Statistics as a `model`, or the `link` of a result on this server. Its own `hypotheses` win over the spec's."""

    label: Name | None = None
    model: Annotated[GroupSummary | Estimates | TTest | Correlation, Field(discriminator="kind")] | None = None
    link: Name | None = None
    hypotheses: str = ""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.model is None) == (self.link is None) or (self.model and self.model.selection):
            raise ValueError("Each study needs either typed statistics as its “model”, or the “link” of a result.")
        return self


class Studies(Kind):
    """`also_under` are further priors or methods to show side by side."""

    kind: Literal["studies"]
    studies: Annotated[list[Study], Field(max_length=MOST_STUDIES)]
    combine: Combine = "independent"
    also_under: Annotated[list[OnEffect | OnCorrelation | Method], Field(max_length=6)] = Field(default_factory=list)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.studies) < 2:
            raise ValueError(f"Combining takes at least two studies, and there is {'one' if self.studies else 'none'}.")
        return self

    @property
    def links(self) -> list[str]:
        return [study.link for study in self.studies if study.link]

    def without_links(self) -> Self:
        studies = [study.model_copy(update={"link": study.link and HIDDEN}) for study in self.studies]
        return self.model_copy(update={"studies": studies})


class Effect(Strict):
    """The true effect size of a t test. One group is a one-sample or paired test."""

    kind: Literal["effect"]
    delta: Annotated[float, Field(ge=-100, le=100)]
    groups: Literal[1, 2] = 2


class Planning(Kind):
    """Studies with each of the `sizes` in every group, drawn from what is `assumed` or from the result at a `link`.

    The first two hypotheses are compared, or a lone one with its complement. The aim is a Bayes factor of at least
    `evidence` for the true one, with this `chance`.
    """

    kind: Literal["plan"]
    assumed: Annotated[Effect | GroupSummary, Field(discriminator="kind")] | None = None
    link: Name | None = None
    sizes: Annotated[list[Annotated[int, Field(ge=2, le=10**6)]], Field(min_length=1, max_length=30)] = Field(
        default=[10, 20, 30, 50, 75, 100, 150, 200, 300, 500]
    )
    simulations: Annotated[int, Field(ge=100, le=CEILING.simulations)] = 10_000
    evidence: Annotated[float, Field(gt=1, le=10_000)] = 10.0
    chance: Annotated[float, Field(ge=0.05, le=0.99)] = 0.8
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 1

    @model_validator(mode="before")
    @classmethod
    def _any_size(cls, given: Any) -> Any:
        """Assumed groups need no n."""
        assumed = given.get("assumed") if isinstance(given, dict) else None
        if not isinstance(assumed, dict) or not isinstance(assumed.get("groups"), list):
            return given
        groups = [{**group, "n": 1000} if isinstance(group, dict) else group for group in assumed["groups"]]
        return {**given, "assumed": {**assumed, "groups": groups}}

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.assumed is None) == (self.link is None):
            raise ValueError("A plan needs either “assumed” values, or the “link” of an earlier result.")
        return self

    @property
    def links(self) -> list[str]:
        return [self.link] if self.link else []

    def without_links(self) -> Self:
        return self.model_copy(update={"link": self.link and HIDDEN})


class Freeze(Strict):
    """Registers the spec without data. `levels` lists the groups that each factor will have."""

    levels: dict[Name, Names] = Field(default_factory=dict)
