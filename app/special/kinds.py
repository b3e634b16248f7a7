"""The parts of a spec for proportions, tables, variances, several correlations and generalized regressions."""

from collections.abc import Hashable
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from oddsmith.app.kinds import Count, Kind, Name, Names, Spread, Strict, refuse_repeats
from oddsmith.engine.limits import CEILING
from oddsmith.engine.models.generalized import Family

Tally = Annotated[int, Field(ge=0, le=10**9)]
Shape = Annotated[float, Field(ge=1, le=10**6)]


class OfColumns(Kind):
    """From a dataset's `outcome` and `factors`, or else typed."""

    outcome: Name | None = None
    factors: Names = []

    @property
    def selection(self) -> Hashable | None:
        return self.outcome and self.model_dump_json(
            include={"kind", "outcome", "factors", "covariates", "success", "family"}
        )

    def _check_source(self, is_typed: bool, fields: str) -> Self:
        if is_typed == bool(self.outcome) or (is_typed and self.factors):
            raise ValueError(f"Give either a dataset's “outcome” and “factors”, or {fields}.")
        refuse_repeats([*filter(None, [self.outcome]), *self.factors])
        return self


class Trials(Strict):
    name: Name
    successes: Tally
    n: Tally

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.successes > self.n:
            raise ValueError(f"“{self.name}” has {self.successes:,} successes in only {self.n:,} trials.")
        return self


class Proportions(OfColumns):
    """Each group's chance of a `success`, which by default is the later of the two answers. The prior is Beta(a, b)."""

    kind: Literal["proportions"]
    groups: Annotated[list[Trials], Field(max_length=CEILING.parameters)] = []
    success: Name | None = None
    a: Shape = 1.0
    b: Shape = 1.0

    @model_validator(mode="after")
    def _check(self) -> Self:
        return self._check_source(bool(self.groups), "“groups”")


class Contingency(OfColumns):
    """Hypotheses are `about` each row's shares, the cells' shares of the total, or local log odds ratios."""

    kind: Literal["table"]
    rows: Names = []
    columns: Names = []
    counts: list[list[Tally]] = []
    about: Literal["rows", "cells", "log_odds"] = "rows"
    concentration: Shape = 1.0

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.counts and [len(row) for row in self.counts] != [len(self.columns)] * max(len(self.rows), 1):
            raise ValueError(
                "The counts need one row for each of the “rows”, with one count for each of the “columns”."
            )
        return self._check_source(bool(self.counts), "“rows”, “columns” and “counts”")


class Deviation(Strict):
    name: Name
    n: Count
    sd: Spread


class Variances(OfColumns):
    kind: Literal["variances"]
    groups: Annotated[list[Deviation], Field(max_length=CEILING.parameters)] = []

    @model_validator(mode="after")
    def _check(self) -> Self:
        return self._check_source(bool(self.groups), "“groups”")


class Correlations(Kind):
    """Of each pair of `variables`, in each group."""

    kind: Literal["correlations"]
    variables: Annotated[Names, Field(min_length=2)]
    factors: Names = []

    @property
    def selection(self) -> Hashable:
        return self.model_dump_json()

    @model_validator(mode="after")
    def _check(self) -> Self:
        refuse_repeats(self.variables + self.factors)
        return self


class Regression(OfColumns):
    kind: Literal["regression"]
    family: Family
    covariates: Names = []
    success: Name | None = None
    standardize: bool = False

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.outcome or (self.family == "ordinal" and not self.factors + self.covariates):
            raise ValueError("This regression needs an “outcome”, and a factor or a covariate.")
        refuse_repeats([self.outcome, *self.factors, *self.covariates])
        return self


Special = Proportions | Contingency | Variances | Correlations | Regression
