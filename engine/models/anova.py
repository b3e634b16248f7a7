"""The models of a default ANOVA (Rouder et al. 2012): every set of effects that has each interaction's own parts.

Several outcomes are the levels of one repeated measure. Each case then has a random intercept in every model.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy.linalg import helmert

from oddsmith.engine.arrays import Array, kronecker
from oddsmith.engine.errors import InputError
from oddsmith.engine.models.summary import Summary
from oddsmith.engine.probability.hierarchy import Hierarchy, Stratum

MOST_MODELS = 400
REPEATED = "measure"


@dataclass(frozen=True)
class Scales:
    """Of the Cauchy priors on standardized effects. The defaults are those of R's BayesFactor and of JASP."""

    fixed: float = 0.5
    random: float = 1.0
    covariates: float = math.sqrt(2) / 4


@dataclass(frozen=True)
class Term:
    """`parts` number its factors, the repeated measure or its covariate. `columns` are its part of the design."""

    name: str
    parts: frozenset[int]
    columns: list[int]
    is_within: bool = False
    is_covariate: bool = False


@dataclass(frozen=True)
class Anova:
    summary: Summary
    scales: Scales

    @cached_property
    def _crossed(self) -> list[tuple[tuple[int, ...], Array]]:
        """Each set of factors, the empty one first, with its orthonormal contrasts for each cell."""
        counts = [len(factor.levels) for factor in self.summary.factors]
        varying = [index for index, count in enumerate(counts) if count > 1]
        found: list[tuple[tuple[int, ...], Array]] = []
        for chosen in (own for size in range(len(varying) + 1) for own in combinations(varying, size)):
            parts = [helmert(count).T if at in chosen else np.ones((count, 1)) for at, count in enumerate(counts)]
            found.append((chosen, kronecker(parts)))
        return found

    @cached_property
    def terms(self) -> list[Term]:
        summary, terms, start = self.summary, [], 0
        within = len(summary.factors)
        for chosen, contrasts in self._crossed:
            names, columns = [summary.factors[at].name for at in chosen], list(range(start, start + contrasts.shape[1]))
            start += len(columns)
            if chosen:
                terms.append(Term(" × ".join(names), frozenset(chosen), columns))
            if len(summary.outcomes) > 1:
                terms.append(Term(" × ".join([*names, REPEATED]), frozenset([*chosen, within]), columns, True))
        for index, name in enumerate(summary.covariates):
            terms.append(Term(name, frozenset([within + 1 + index]), [start + index], is_covariate=True))
        return sorted(terms, key=lambda term: len(term.parts))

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
                    "counting the repeated measure, and fewer if there are covariates."
                )
        return found

    @cached_property
    def _rows(self) -> Array:
        """Few rows with the data's cross-products: the design, the outcomes' scaled mean, and their contrasts."""
        summary, count, outcomes = self.summary, len(self.summary.covariates), len(self.summary.outcomes)
        means = summary.means - summary.grand_means
        rotation = helmert(outcomes, full=True).T
        profile = (summary.grand_means[count:] - summary.grand_means[count]) @ rotation * (np.arange(outcomes) > 0)
        cells = [
            *(contrasts for _, contrasts in self._crossed),
            means[:, :count],
            means[:, count:] @ rotation + profile,
        ]
        spread = np.linalg.cholesky(summary.scatters.sum(axis=0)).T
        inside = [np.zeros((len(spread), len(means))), spread[:, :count], spread[:, count:] @ rotation]
        return np.vstack([np.sqrt(summary.counts)[:, None] * np.hstack(cells), np.hstack(inside)])

    def hierarchy(self, included: Array) -> Hierarchy:
        """The covariates share one g, with Zellner and Siow's prior."""
        terms = [term for term, own in zip(self.terms, included.tolist(), strict=True) if own]
        factors, covariates = ([term for term in terms if term.is_covariate is kind] for kind in (False, True))
        scales = [self.scales.fixed] * len(factors) + [self.scales.covariates] * bool(covariates)
        owned = [(term, min(index, len(factors))) for index, term in enumerate(factors + covariates)]
        strata = [self._between([pair for pair in owned if not pair[0].is_within])]
        if len(self.summary.outcomes) > 1:
            strata.append(self._within([pair for pair in owned if pair[0].is_within]))
            scales.append(self.scales.random)
        return Hierarchy(strata, np.array(scales))

    def _between(self, owned: list[tuple[Term, int]]) -> Stratum:
        """Of each case's mean. The grand mean has a flat prior, and is taken out."""
        outcomes, n = len(self.summary.outcomes), self.summary.n
        block = self._rows[:, [0, *(column for term, _ in owned for column in term.columns), -outcomes]]
        block = _triangle(block)[1:, 1:]
        if count := sum(term.is_covariate for term, _ in owned):
            block[:, -1 - count : -1] = math.sqrt(n) * np.linalg.qr(block[:, -1 - count : -1])[0]
        block[:, :-1] *= math.sqrt(outcomes)
        return _fitted(block, owned, n - 1, outcomes if outcomes > 1 else 0)

    def _within(self, owned: list[tuple[Term, int]]) -> Stratum:
        columns = [*(column for term, _ in owned for column in term.columns), *range(1 - len(self.summary.outcomes), 0)]
        return _fitted(self._rows[:, columns], owned, self.summary.n, 0)


def _triangle(block: Array) -> Array:
    return np.asarray(np.linalg.qr(block, mode="r"))


def _fitted(block: Array, owned: list[tuple[Term, int]], rows: int, repeats: int) -> Stratum:
    owners = [owner for term, owner in owned for _ in term.columns]
    size, triangle = len(owners), _triangle(block)
    inverse = np.linalg.inv(triangle[:size, :size])
    residual = float((triangle[size:, size:] ** 2).sum())
    return Stratum(inverse @ triangle[:size, size:], inverse @ inverse.T, residual, rows, owners, repeats)
