"""The models of a default ANOVA (Rouder et al. 2012): every set of effects that has each interaction's own parts.

Several outcomes are the levels of repeated factors. Every model then gives each case a random intercept, and random
effects of all repeated factors and their interactions but the highest, which is the error.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import helmert

from oddsmith.engine.arrays import Array
from oddsmith.engine.errors import InputError
from oddsmith.engine.models.design import crossings
from oddsmith.engine.models.summary import Factor, Summary
from oddsmith.engine.probability.hierarchy import Hierarchy, Stratum

MOST_MODELS = 400


@dataclass(frozen=True)
class Scales:
    """Of the Cauchy priors on standardized effects. The defaults are those of R's BayesFactor and of JASP."""

    fixed: float = 0.5
    random: float = 1.0
    covariates: float = math.sqrt(2) / 4


@dataclass(frozen=True)
class Term:
    """`parts` are its factors or its covariate. `columns` are its part of the design for the contrasts of `within`."""

    name: str
    parts: frozenset[tuple[str, str]]
    columns: list[int]
    within: tuple[str, ...] = ()
    is_covariate: bool = False


def _orthonormal(count: int, compared: bool) -> Array:
    return np.asarray(helmert(count) if compared else np.ones((1, count)))


@dataclass(frozen=True)
class Anova:
    summary: Summary
    scales: Scales

    @cached_property
    def _between(self) -> dict[tuple[str, ...], Array]:
        return crossings(self.summary.factors, _orthonormal)

    @cached_property
    def _within(self) -> dict[tuple[str, ...], Array]:
        return crossings(self.summary.within or [Factor("measure", self.summary.outcomes)], _orthonormal)

    @cached_property
    def terms(self) -> list[Term]:
        terms, start = [], 0
        for names, contrasts in self._between.items():
            columns, start = list(range(start, start + len(contrasts))), start + len(contrasts)
            for within in self._within:
                parts = frozenset([*(("between", name) for name in names), *(("within", name) for name in within)])
                terms.append(Term(" × ".join(names + within), parts, columns, within))
        for index, name in enumerate(self.summary.covariates):
            terms.append(Term(name, frozenset([("covariate", name)]), [start + index], is_covariate=True))
        return sorted(terms[1:], key=lambda term: len(term.parts))

    def models(self) -> Array:
        """For each model, the null model first, whether it has each term."""
        found = np.zeros((1, len(self.terms)), dtype=bool)
        for index, term in enumerate(self.terms):
            grown = found[found[:, [other.parts < term.parts for other in self.terms]].all(axis=1)]
            grown[:, index] = True
            found = np.vstack([found, grown])
            if len(found) > MOST_MODELS:
                raise InputError(
                    f"These columns make more than {MOST_MODELS} models to compare. Choose at most four factors, "
                    "counting the repeated ones, and fewer if there are covariates."
                )
        return found

    @cached_property
    def _rows(self) -> tuple[Array, Array]:
        """Few rows with the data's cross-products: of the design, and of the outcomes less their common mean."""
        summary, count = self.summary, len(self.summary.covariates)
        means = summary.means - summary.grand_means
        profile = summary.grand_means[count:] - summary.grand_means[count]
        cells = np.hstack([*(own.T for own in self._between.values()), means[:, :count], means[:, count:] + profile])
        spread = np.pad(np.linalg.cholesky(summary.scatters.sum(axis=0)).T, ((0, 0), (len(means), 0)))
        rows = np.vstack([np.sqrt(summary.counts)[:, None] * cells, spread])
        return rows[:, : -len(profile)], rows[:, -len(profile) :]

    def hierarchy(self, included: Array) -> Hierarchy:
        """The covariates share one g, with Zellner and Siow's prior."""
        terms = [term for term, own in zip(self.terms, included.tolist(), strict=True) if own]
        factors, covariates = ([term for term in terms if term.is_covariate is kind] for kind in (False, True))
        scales = [self.scales.fixed] * len(factors) + [self.scales.covariates] * bool(covariates)
        owned = [(term, min(index, len(factors))) for index, term in enumerate(factors + covariates)]
        strata = [
            self._stratum(within, [pair for pair in owned if pair[0].within == within], len(scales) + place)
            for place, within in enumerate(self._within)
        ]
        return Hierarchy(strata, np.array(scales + [self.scales.random] * (len(strata) - 1)))

    def _stratum(self, within: tuple[str, ...], owned: list[tuple[Term, int]], random: int) -> Stratum:
        """Of the outcomes' contrasts for these repeated factors. For none that is each case's mean."""
        (design, outcomes), contrasts, n = self._rows, self._within[within], self.summary.n
        repeats = round(contrasts[0] @ contrasts[0])  # how many outcomes stand behind each level of a contrast
        columns = [column for term, _ in owned for column in term.columns]
        block = np.hstack([design[:, [0] * (not within) + columns], outcomes @ contrasts.T / math.sqrt(repeats)])
        if not within:  # the grand mean has a flat prior, and is taken out
            block, n = _triangle(block)[1:, 1:], n - 1
        if count := sum(term.is_covariate for term, _ in owned):
            block[:, -1 - count : -1] = math.sqrt(n + 1) * np.linalg.qr(block[:, -1 - count : -1])[0]
        size, triangle = len(columns), _triangle(block)
        inverse = np.linalg.inv(triangle[:size, :size]) / math.sqrt(repeats)
        owners, residual = [owner for term, owner in owned for _ in term.columns], (triangle[size:, size:] ** 2).sum()
        fit = inverse @ triangle[:size, size:], inverse @ inverse.T, float(residual)
        return Stratum(*fit, n, owners, repeats if repeats > 1 else 0, random)


def _triangle(block: Array) -> Array:
    return np.asarray(np.linalg.qr(block, mode="r"))
