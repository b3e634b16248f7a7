"""The multivariate normal linear model, under each of its three priors."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.linalg import block_diag

from oddsmith.engine.arrays import Array, connected
from oddsmith.engine.errors import InputError
from oddsmith.engine.hypotheses.centre import Centre
from oddsmith.engine.hypotheses.names import Vocabulary
from oddsmith.engine.models import design, regression
from oddsmith.engine.models.model import POSTERIOR_STREAM, PRIOR_STREAM
from oddsmith.engine.models.summary import Summary
from oddsmith.engine.probability.distribution import Distribution, Posterior
from oddsmith.engine.probability.families import MatrixT, Shrunk, student
from oddsmith.engine.probability.region import Region
from oddsmith.engine.probability.routes import LinearDistribution

Method = Literal["fractional", "approximate", "encompassing"]
CELL_SHARE = 1 / 4  # of the outcome's variance, that the encompassing prior gives a cell's mean


@dataclass(frozen=True)
class LinearModel:
    summary: Summary
    method: Method = "fractional"
    fraction: float = 1.0
    separate_slopes: bool = False
    standardize: bool = False
    unequal_variances: bool = False

    def __post_init__(self) -> None:
        regression.check(self.summary, self.separate_slopes)
        if self.unequal_variances and self.method != "approximate":
            raise InputError("Unequal variances need the approximate method. Choose it, or assume equal variances.")

    @property
    def n(self) -> int:
        return self.summary.n

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return design.vocabulary(self.summary, self.separate_slopes)

    @cached_property
    def fit(self) -> regression.Fit:
        return regression.fit(self.summary, self.separate_slopes)

    @property
    def df(self) -> int:
        return self.n - len(self.fit.inverse)

    @cached_property
    def mapping(self) -> Array | None:
        """From B, which has centred covariates in their own units, to the named parameters."""
        summary, count = self.summary, len(self.summary.covariates)
        if count and self.standardize:
            units = np.ones_like(self.fit.coefficients)
            ratios = summary.deviations[:count, None] / summary.deviations[count:]
            units[len(summary.counts) :] = np.resize(ratios, units[len(summary.counts) :].shape)
            return np.diag(units.ravel())
        if count and not summary.factors:
            intercept = np.eye(count + 1)
            intercept[0, 1:] = -summary.means[0, :count]
            return np.kron(intercept, np.eye(len(summary.outcomes)))
        return None

    @property
    def estimates(self) -> Array:
        """Of the named parameters, by least squares."""
        values = self.fit.coefficients.ravel()
        return values if self.mapping is None else self.mapping @ values

    def slopes(self, coefficients: Array) -> Array:
        """Those of a B, as (cells, covariates, outcomes)."""
        cells, shape = len(self.summary.counts), (len(self.summary.covariates), len(self.summary.outcomes))
        return np.broadcast_to(
            coefficients[cells:].reshape(cells if self.separate_slopes else 1, *shape), (cells, *shape)
        )

    def effects(self) -> dict[str, Region]:
        return design.absences(self.summary, self.separate_slopes)

    def distributions(self, centre: Centre, width: float = 1.0) -> tuple[Distribution, Posterior]:
        point = self._raw(centre)
        if self.method == "encompassing":
            mean, variance = self._encompassing(centre)
            fit, variance = self.fit, variance * width**2
            posterior = Shrunk(fit.coefficients, fit.inverse, fit.scatter, self.df, mean, variance)
            return self._named(student(mean, np.diag(variance))), self._named(posterior, POSTERIOR_STREAM)
        if self.method == "approximate":
            return self._named(student(point, self._covariance(self.fractions(centre)) * width**2)), self._posterior
        part = regression.fit(self.summary, self.separate_slopes, self.fractions(centre))
        prior = MatrixT(
            point.reshape(part.coefficients.shape), part.inverse * width**2, part.scatter, len(part.scatter)
        )
        return self._named(prior), self._posterior

    def _named(self, family: MatrixT, stream: int = PRIOR_STREAM) -> Posterior:
        return LinearDistribution(family, stream, self.mapping)

    @cached_property
    def _posterior(self) -> Posterior:
        """Under the two methods in which it does not depend on the hypotheses."""
        fit = self.fit
        if self.method == "approximate":
            return self._named(student(fit.coefficients.ravel(), self._covariance()), POSTERIOR_STREAM)
        return self._named(MatrixT(fit.coefficients, fit.inverse, fit.scatter, self.df), POSTERIOR_STREAM)

    def _raw(self, centre: Centre) -> Array:
        return centre.point if self.mapping is None else np.linalg.solve(self.mapping, centre.point)

    def fractions(self, centre: Centre) -> Array:
        """Cell weights that make a training sample just large enough, in equal parts from each cell."""
        needed, counts = sum(self.fit.coefficients.shape), self.summary.counts
        if self.method == "approximate":
            return np.asarray(self.fraction * centre.rank / (len(counts) * counts))
        weights = needed / (len(counts) * counts)
        return weights if weights.max() <= 1 else np.full(len(counts), needed / self.n)

    def _covariance(self, weights: Array | None = None) -> Array:
        """The sampling covariance of B, had each cell only this share of its rows."""
        summary = self.summary
        inverse = (self.fit if weights is None else regression.fit(summary, self.separate_slopes, weights)).inverse
        shares = np.ones(len(summary.counts)) if weights is None else weights
        if self.mapping is not None and self.standardize and not summary.factors:
            units = self.mapping.diagonal()[len(summary.outcomes) :]
            slopes = regression.standardized_covariance(summary) / np.outer(units, units)
            return np.asarray(block_diag(self.fit.scatter / self.df / self.n, slopes) / shares[0])
        if self.unequal_variances:
            cells = zip(shares, regression.cell_moments(summary, self.separate_slopes, self.fit), strict=True)
            return np.asarray(
                np.sum([share * np.kron(inverse @ part @ inverse, own) for share, (part, own) in cells], axis=0)
            )
        sigma = self.fit.scatter / self.df
        return inverse * sigma if len(sigma) == 1 else np.kron(inverse, sigma)

    def restriction(self, centre: Centre) -> Array:
        """The least-squares change of B that takes it to the centre."""
        fit, rows = self.fit, centre.span if self.mapping is None else centre.span @ self.mapping
        pulled = rows @ np.kron(fit.inverse, np.eye(len(self.summary.outcomes)))
        shift = pulled.T @ np.linalg.solve(pulled @ rows.T, rows @ (self._raw(centre) - fit.coefficients.ravel()))
        return np.asarray(shift.reshape(fit.coefficients.shape))

    def _encompassing(self, centre: Centre) -> tuple[Array, Array]:
        """The prior's mean, which is the fit restricted to the centre, and its variances."""
        fit, counts, gap = self.fit, self.summary.counts, self.restriction(centre)
        residual = (fit.scatter + gap.T @ np.linalg.solve(fit.inverse, gap)).diagonal() / (self.n - 1)
        rows_behind = counts - 1 if self.separate_slopes else [self.n - len(counts)]
        slopes = np.repeat(rows_behind, len(self.summary.covariates)) * fit.inverse.diagonal()[len(counts) :] / 2
        variance = np.outer(np.concatenate([np.full(len(counts), CELL_SHARE), slopes]), residual).ravel()
        units = 1.0 if self.mapping is None else self.mapping.diagonal() ** 2
        used = np.concatenate([region.rows for region in centre.regions]) != 0
        linked = connected(used.T @ used)
        return (fit.coefficients + gap).ravel(), linked @ (variance * units) / linked.sum(axis=1) / units
