"""Models of how data vary: the groups' standard deviations, and several correlations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy.linalg import block_diag

from oddsmith.engine.arrays import Array
from oddsmith.engine.errors import InputError
from oddsmith.engine.hypotheses.centre import Centre
from oddsmith.engine.hypotheses.names import Parameter, Part, Vocabulary
from oddsmith.engine.hypotheses.reading import Hypothesis
from oddsmith.engine.limits import check_parameters
from oddsmith.engine.models import regression
from oddsmith.engine.models.design import cell_parts
from oddsmith.engine.models.model import POSTERIOR_STREAM, PRIOR_STREAM
from oddsmith.engine.models.summary import Summary
from oddsmith.engine.probability.distribution import Distribution, Posterior
from oddsmith.engine.probability.families import student
from oddsmith.engine.probability.masses import TARGET, Mass, Partition
from oddsmith.engine.probability.products import LogGammas
from oddsmith.engine.probability.region import Region
from oddsmith.engine.probability.routes import LinearDistribution
from oddsmith.engine.probability.separable import ProductDistribution
from oddsmith.engine.probability.stretched import Stretched


def _bounds(hypothesis: Hypothesis) -> Iterator[float | None]:
    """For each constraint that is no comparison of two parameters: its bound on one, or else None."""
    for form in (constraint.form for constraint in hypothesis.constraints):
        if len(form.terms) == 1:
            yield float(-form.constant / form.lead)
        elif len(form.terms) != 2 or form.terms[max(form.terms)] != -form.lead or form.constant:
            yield None


def _check_cells(summary: Summary, fewest: int) -> None:
    if summary.counts.min() < fewest:
        where = summary.describe(int(summary.counts.argmin()))
        raise InputError(
            f"This needs at least {fewest} complete rows for {where}, and there are {summary.counts.min()}."
        )
    for cell, scatter in enumerate(summary.scatters):
        regression.check_varying(summary, scatter, f" within {summary.describe(cell)}")


def _log_deviations(df: Array, squares: Array, stream: int) -> ProductDistribution:
    return ProductDistribution(LogGammas(df / 2, squares / 2), stream, np.eye(len(df)) / -2)


@dataclass(frozen=True)
class _AdjustedPrior:
    """Equalities are weighed by a fraction of the data, and orders by the same with all scales made alike."""

    fraction: Distribution
    alike: Distribution

    def mass(self, region: Region, target: float = TARGET) -> Mass:
        return self.fraction.mass(region.plane) * self.alike.mass(region, target) / self.alike.mass(region.plane)

    def partition(self, regions: Sequence[Region], target: float = TARGET) -> Partition:
        return self.alike.partition(regions, target)

    def log_densities(self, rows: Array, values: Array) -> Array:
        return self.fraction.log_densities(rows, values)


@dataclass(frozen=True)
class VariancesModel:
    """The adjusted fractional Bayes factor of Böing-Messing et al. (2017), with two cases a group for the prior."""

    summary: Summary

    def __post_init__(self) -> None:
        if len(self.summary.counts) < 2:
            raise InputError("Comparing variances needs at least two groups.")
        _check_cells(self.summary, 2)

    @property
    def n(self) -> int:
        return self.summary.n

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(list(map(Parameter, cell_parts(self.summary.factors))))

    def distributions(self, centre: Centre, width: float = 1.0) -> tuple[Distribution, Posterior]:
        counts, squares = self.summary.counts, self.summary.scatters[:, 0, 0]
        ones = np.ones(len(counts))
        prior = _AdjustedPrior(*(_log_deviations(ones, own, PRIOR_STREAM) for own in (2 * squares / counts, ones)))
        return prior, Stretched(_log_deviations(counts - 1.0, squares, POSTERIOR_STREAM), np.log, np.exp, len(counts))

    def effects(self) -> dict[str, Region]:
        return {}

    def objections(self, hypothesis: Hypothesis) -> Iterator[str]:
        for _ in _bounds(hypothesis):
            yield "cannot be evaluated. Standard deviations can only be compared with each other, as in a < b = c"


@dataclass(frozen=True)
class CorrelationsModel:
    """Each pair of outcomes in each group, under the approximate method in Fisher's z."""

    summary: Summary
    fraction: float = 1.0

    def __post_init__(self) -> None:
        check_parameters(len(self._pairs) * len(self.summary.counts), "correlations")
        _check_cells(self.summary, max(len(self.summary.outcomes) + 1, 5))

    @property
    def n(self) -> int:
        return self.summary.n

    @property
    def _pairs(self) -> list[tuple[int, int]]:
        return list(combinations(range(len(self.summary.outcomes)), 2))

    @cached_property
    def vocabulary(self) -> Vocabulary:
        parts = [Part(f"variable {name}", (name, f"variable {name}"), required=True) for name in self.summary.outcomes]
        cells = cell_parts(self.summary.factors)
        return Vocabulary(
            [Parameter((*cell, parts[first], parts[second])) for cell in cells for first, second in self._pairs]
        )

    @cached_property
    def _estimates(self) -> tuple[Array, list[Array]]:
        """The z values, and each group's covariance of them for one case of normal data."""
        (j, k), values, units = np.array(self._pairs).T, [], []
        for scatter in self.summary.scatters:
            r = scatter / np.sqrt(np.outer(scatter.diagonal(), scatter.diagonal()))
            own, unit = r[j, k], np.eye(len(r))
            # By the delta method each z varies as tr(A S), for the sample covariance S and a symmetric A.
            cross, squares = unit[j][:, :, None] * unit[k][:, None], (unit[j] + unit[k])[:, :, None] * unit
            gradients = (cross + cross.mT - own[:, None, None] * squares) / (2 * (1 - own**2))[:, None, None] @ r
            values.append(np.arctanh(own))
            units.append(2 * np.einsum("iab,jba->ij", gradients, gradients))
        return np.concatenate(values), units

    def distributions(self, centre: Centre, width: float = 1.0) -> tuple[Distribution, Posterior]:
        (values, units), counts = self._estimates, self.summary.counts.tolist()
        spread = block_diag(*units) * (len(counts) * width**2 / (self.fraction * centre.rank))
        prior = student(np.arctanh(centre.point.clip(-0.999999, 0.999999)), spread)
        posterior = student(
            values, block_diag(*(unit / (count - 3) for unit, count in zip(units, counts, strict=True)))
        )
        before, after = (
            Stretched(LinearDistribution(family, stream), np.arctanh, np.tanh, len(values))
            for family, stream in ((prior, PRIOR_STREAM), (posterior, POSTERIOR_STREAM))
        )
        return before, after

    def effects(self) -> dict[str, Region]:
        return {}

    def objections(self, hypothesis: Hypothesis) -> Iterator[str]:
        for bound in _bounds(hypothesis):
            if bound is None:
                yield "cannot be evaluated. Compare single correlations with each other or with a number"
            elif abs(bound) >= 1:
                yield "has a bound that no correlation can pass. Keep bounds between −1 and 1, or leave them out"
