"""The kinds of model that a spec can describe, and their priors."""

import math
from collections.abc import Hashable
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from oddsmith.engine.errors import repeated
from oddsmith.engine.limits import CEILING
from oddsmith.engine.models.anova import Scales
from oddsmith.engine.models.samples import LARGEST_T

MOST_TESTS = 100
LONGEST_NAME = 500

Name = Annotated[str, Field(min_length=1, max_length=LONGEST_NAME, pattern=r"^[^\x00-\x1f]*$")]
Title = Annotated[str, Field(max_length=200, pattern=r"^[^\x00-\x1f]*$")]
Notes = Annotated[str, Field(max_length=10_000)]
Names = Annotated[list[Name], Field(max_length=CEILING.parameters)]
Number = Annotated[float, Field(ge=-1e50, le=1e50)]
Scale = Annotated[float, Field(ge=0.001, le=1000)]
Spread = Annotated[float, Field(ge=0, le=1e50)]
Count = Annotated[int, Field(ge=1, le=10**9)]
Coefficient = Annotated[float, Field(ge=-1, le=1)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)


class Kind(Strict):
    kind: str

    @property
    def selection(self) -> Hashable | None:
        """All that decides the summary statistics of a dataset. None where the model takes no dataset."""
        return None

    @property
    def links(self) -> list[str]:
        """Of the results that it builds on."""
        return []

    @property
    def has_own_spreads(self) -> bool:
        """Whether each group has its own variance or slopes."""
        return any(getattr(self, name, False) for name in ("unequal_variances", "separate_slopes"))

    def without_links(self) -> Self:
        return self


class Linear(Kind):
    """Columns of a dataset. Repeated measures are outcomes."""

    kind: Literal["linear"]
    outcomes: Names = []
    factors: Names = []
    covariates: Names = []
    separate_slopes: bool = False
    standardize: bool = False
    unequal_variances: bool = False

    @property
    def selection(self) -> Hashable:
        return tuple(self.outcomes), tuple(self.factors), tuple(self.covariates)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.outcomes:
            raise ValueError("Choose at least one outcome.")
        refuse_repeats(self.outcomes + self.factors + self.covariates)
        return self


class Group(Strict):
    """With several factors, `name` lists one level of each. With several outcomes, `mean` and `sd` are lists."""

    name: Name | Names
    n: Count
    mean: Number | list[Number]
    sd: Spread | list[Spread]
    correlations: Coefficient | list[list[Coefficient]] | None = None


class GroupSummary(Kind):
    """Each group's n, mean and SD."""

    kind: Literal["summary"]
    groups: Annotated[list[Group], Field(min_length=1, max_length=CEILING.parameters)]
    factors: Names = ["group"]
    outcomes: Annotated[Names, Field(min_length=1)] = ["outcome"]
    unequal_variances: bool = False

    @model_validator(mode="after")
    def _check(self) -> Self:
        refuse_repeats(self.outcomes + self.factors)
        return self


class Estimates(Kind):
    """Estimates and their covariance matrix from another program."""

    kind: Literal["estimates"]
    names: Annotated[Names, Field(min_length=1)]
    values: list[Number]
    covariance: list[list[Number]]
    n: Count


class Measure(Strict):
    name: Name
    n: Count
    mean: Number
    sd: Spread


class TTest(Kind):
    """From `t` and `n`, from one or two `groups`, or from a dataset's `outcomes`, each of which is a test.

    Two groups with a `correlation` are paired measures. `paired_with` is subtracted from the outcomes: one column
    from all, or one from each. `levels` are the factor's first and second group, by default in alphabetical order.
    """

    kind: Literal["t_test"]
    t: Annotated[float, Field(ge=-LARGEST_T, le=LARGEST_T)] | None = None
    n: Annotated[list[Count], Field(max_length=2)] = []
    groups: Annotated[list[Measure], Field(max_length=2)] = []
    correlation: Coefficient | None = None
    outcomes: Annotated[Names, Field(max_length=MOST_TESTS)] = []
    paired_with: Names = []
    factor: Name | None = None
    levels: Names = []
    test_value: Number = 0.0

    @property
    def selection(self) -> Hashable | None:
        return self.model_dump_json() if self.outcomes else None

    @model_validator(mode="after")
    def _check(self) -> Self:
        typed = self.t is not None or bool(self.n)
        columns = bool(self.outcomes or self.paired_with or self.factor or self.levels)
        if typed + bool(self.groups or self.correlation is not None) + columns != 1 or (columns and not self.outcomes):
            raise ValueError("A t test takes either “t” and “n”, or “groups”, or a dataset's “outcomes”.")
        if typed and (self.t is None or not self.n or self.test_value):
            raise ValueError("Give both “t” and “n”, and no test value, which is already part of t.")
        if self.correlation is not None and (len(self.groups) != 2 or self.groups[0].n != self.groups[1].n):
            raise ValueError("Paired measures are two groups with the same n.")
        if len(self.paired_with) not in (0, 1, len(self.outcomes)):
            raise ValueError("Choose one second measure for all the first ones, or one for each.")
        if self.levels and (self.factor is None or len(self.levels) != 2 or self.levels[0] == self.levels[1]):
            raise ValueError("Choose two different groups of the factor to compare.")
        refuse_repeats([*self.outcomes, *dict.fromkeys(self.paired_with), *filter(None, [self.factor])])
        return self


class Correlation(Kind):
    """From `r` and `n`, with the number of variables `controlled` for; or each pair of a dataset's `variables`."""

    kind: Literal["correlation"]
    r: Coefficient | None = None
    n: Count | None = None
    controlled: Annotated[int, Field(ge=0, le=10**6)] = 0
    variables: Names = []
    controls: Names = []

    @property
    def selection(self) -> Hashable | None:
        return self.model_dump_json() if self.variables else None

    @model_validator(mode="after")
    def _check(self) -> Self:
        typed = (self.r is not None) + (self.n is not None)
        if not (typed == 2 and not self.variables + self.controls) and (
            typed or self.controlled or len(self.variables) < 2
        ):
            raise ValueError("A correlation takes either “r” and “n”, or at least two of a dataset's “variables”.")
        if (pairs := math.comb(len(self.variables), 2)) > MOST_TESTS:
            raise ValueError(f"These variables make {pairs} pairs, and at most {MOST_TESTS} can be tested at once.")
        refuse_repeats(self.variables + self.controls)
        return self


class OnEffect(Strict):
    """A prior on delta. In place of a `scale`, give the `probability` of lying `within` a distance of the location."""

    family: Literal["cauchy", "normal", "t"]
    location: Annotated[float, Field(ge=-1000, le=1000)] = 0.0
    scale: Scale | None = None
    df: Annotated[float, Field(ge=0.5, le=1e6)] | None = None
    probability: Annotated[float, Field(ge=0.01, le=0.999)] | None = None
    within: Scale | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.df is None) == (self.family == "t"):
            raise ValueError("A t prior needs “df”, and the other families take none.")
        if not (self.probability is None) == (self.within is None) == (self.scale is not None):
            raise ValueError("Give the prior either a “scale”, or a “probability” and “within”.")
        return self


class OnCorrelation(Strict):
    """Beta(1/width, 1/width) between -1 and 1."""

    family: Literal["beta"]
    width: Scale = 1.0


class AnovaScales(Strict):
    """Of the Cauchy priors on factors' effects, on the cases' own levels in repeated measures, and on slopes."""

    fixed: Scale = Scales.fixed
    random: Scale = Scales.random
    covariates: Scale = Scales.covariates


def refuse_repeats(names: list[str]) -> None:
    if twice := repeated(names):
        raise ValueError(f"“{twice}” is chosen twice. A column can have only one role.")
