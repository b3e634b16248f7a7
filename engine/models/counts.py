"""Proportions and tables of counts, with beta and Dirichlet priors."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product
from typing import Literal

import numpy as np
from scipy import special

from oddsmith.engine.arrays import Array, kronecker
from oddsmith.engine.errors import InputError
from oddsmith.engine.hypotheses.centre import Centre
from oddsmith.engine.hypotheses.forms import Form
from oddsmith.engine.hypotheses.names import Parameter, Part, Vocabulary
from oddsmith.engine.hypotheses.reading import Hypothesis
from oddsmith.engine.models.design import cell_parts
from oddsmith.engine.models.model import POSTERIOR_STREAM, PRIOR_STREAM
from oddsmith.engine.models.summary import Factor
from oddsmith.engine.probability.products import Dirichlets, LogGammas
from oddsmith.engine.probability.region import Region
from oddsmith.engine.probability.separable import ProductDistribution

About = Literal["proportions", "rows", "cells", "log_odds"]


@dataclass(frozen=True)
class Independence:
    """Gunel and Dickey's log Bayes factor for an association against independence, by what the design fixed."""

    total_fixed: float
    rows_fixed: float
    columns_fixed: float


@dataclass(frozen=True)
class CountsModel:
    """`counts` has a row for each cell of the factors, and a column for each answer. `shapes` are one row's prior.

    For proportions the first of two answers is the success.
    """

    factors: list[Factor]
    answers: Factor
    counts: Array
    shapes: Array
    about: About

    def __post_init__(self) -> None:
        if not self.counts.any():
            raise InputError("All the counts are 0, so there are no data.")
        if len(self.answers.levels) < 2:
            raise InputError(f"“{self.answers.name}” has fewer than two different answers.")
        if self.about == "log_odds" and (len(self.factors) != 1 or len(self.counts) < 2):
            raise InputError("Log odds ratios need a table with two ways: one factor, and the answers.")

    @property
    def n(self) -> int:
        return int(self.counts.sum())

    @property
    def cells(self) -> list[tuple[str, ...]]:
        return list(product(*(factor.levels for factor in self.factors)))

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """A row's last share is 1 less the others, so that constraints are reduced knowing that they sum to 1."""
        if self.about == "proportions":
            return Vocabulary(
                list(map(Parameter, cell_parts(self.factors) if self.factors else [(Part("term", ("p",)),)]))
            )
        if self.about == "log_odds":
            steps = [
                Factor(own.name, [f"{a}_vs_{b}" for a, b in pairwise(own.levels)])
                for own in (*self.factors, self.answers)
            ]
            return Vocabulary(list(map(Parameter, cell_parts(steps))))
        size, width = self.counts.size, self.counts.size if self.about == "cells" else self.counts.shape[1]
        lasts = {
            end - 1: Form(dict.fromkeys(range(end - width, end - 1), -1), 1) for end in range(width, size + 1, width)
        }
        return Vocabulary(list(map(Parameter, cell_parts([*self.factors, self.answers]))), lasts)

    def _distribution(self, counts: Array, stream: int) -> ProductDistribution:
        (rows, columns), shapes = counts.shape, (counts + self.shapes).ravel()
        if self.about == "log_odds":
            local = kronecker(np.diff(np.eye(count), axis=0) for count in counts.shape)
            return ProductDistribution(LogGammas(shapes, np.ones(counts.size)), stream, local)
        family = Dirichlets(shapes, np.arange(rows).repeat(columns) * (self.about != "cells"))
        return ProductDistribution(family, stream, np.eye(counts.size)[:: 2 if self.about == "proportions" else 1])

    @cached_property
    def _both(self) -> tuple[ProductDistribution, ProductDistribution]:
        return self._distribution(0 * self.counts, PRIOR_STREAM), self._distribution(self.counts, POSTERIOR_STREAM)

    def distributions(self, centre: Centre, width: float = 1.0) -> tuple[ProductDistribution, ProductDistribution]:
        return self._both

    def effects(self) -> dict[str, Region]:
        return {}

    def objections(self, hypothesis: Hypothesis) -> Iterator[str]:
        prior, region = self._both[0], hypothesis.region
        if prior.is_empty(region):
            yield "can never hold, because a probability lies strictly between 0 and 1"
        elif not region.equalities and all(prior.is_empty(region.failure(row)) for row in range(len(region))):
            yield "is always true of probabilities, so it predicts nothing"

    @property
    def independence(self) -> Independence | None:
        if min(self.counts.shape) < 2 or self.about == "proportions":
            return None
        counts, shapes = self.counts, self.shapes + 0 * self.counts

        def evidence(seen: Array, prior: Array) -> float:
            return _log_beta(seen + prior) - _log_beta(prior)

        cells = evidence(counts, shapes)
        whole, shared = (
            [evidence(counts.sum(axis), shapes.sum(axis) - less * (counts.shape[axis] - 1)) for axis in (1, 0)]
            for less in (0, 1)
        )
        return Independence(cells - sum(shared), cells - whole[0] - shared[1], cells - whole[1] - shared[0])


def _log_beta(shapes: Array) -> float:
    return float(special.gammaln(shapes).sum()) - math.lgamma(shapes.sum())
