"""The distributions of the linear model. Each is normal given a covariance Σ, which is inverse Wishart."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import multigammaln

from oddsmith.engine.arrays import Array, cholesky, row_space
from oddsmith.engine.probability.region import Region
from oddsmith.engine.probability.univariate import LOG_2PI, log_density


@dataclass(frozen=True)
class Normals:
    """A batch of weighted normals with covariances `spread² · covariance`. A first axis of length 1 is shared."""

    log_weight: Array
    mean: Array
    covariance: Array
    spread: Array

    def weighted(self, logs: Array) -> "Normals":
        return Normals(self.log_weight + logs, self.mean, self.covariance, self.spread)

    def onto(self, rows: Array) -> "Normals":
        """The distribution of `rows @ θ`."""
        return Normals(self.log_weight, self.mean @ rows.T, rows @ self.covariance @ rows.T, self.spread)

    @property
    def deviation(self) -> Array:
        variances = np.maximum(self.covariance.diagonal(axis1=1, axis2=2), 0)  # an equality leaves only rounding
        deviation: Array = self.spread[:, None] * np.sqrt(variances)
        return deviation

    def conditioned(self, region: Region) -> "Normals":
        """Given the region's equalities, and weighted by their density."""
        count = region.equalities
        if not count:
            return self
        mean, covariance, distance, log_root = condition(self.mean, self.covariance, region)
        density = log_density(distance / self.spread**2, math.inf, count) - log_root - count * np.log(self.spread)
        return Normals(self.log_weight + density, mean, covariance, self.spread)


def condition(mean: Array, covariance: Array, region: Region) -> tuple[Array, Array, Array, Array]:
    """Conditional means and covariances, the equalities' squared distances, and their log root determinants."""
    rows, values = region.rows[: region.equalities], region.values[: region.equalities]
    cross = rows @ covariance
    whitener = np.linalg.inv(np.linalg.cholesky(cross @ rows.T))
    gap, gain = whitener @ (values - mean @ rows.T)[:, :, None], (whitener @ cross).mT
    log_root = -np.log(whitener.diagonal(axis1=1, axis2=2)).sum(axis=1)
    return mean + (gain @ gap)[:, :, 0], covariance - gain @ gain.mT, (gap * gap).sum(axis=(1, 2)), log_root


def kroneckers(shape: Array, sigma: Array) -> Array:
    size = len(shape) * sigma.shape[-1]
    return (shape[None, :, None, :, None] * sigma[:, None, :, None, :]).reshape(-1, size, size)


@dataclass(frozen=True)
class MatrixT:
    """`Σ ~ IW(df, scatter)`, and given Σ the matrix B is normal with covariance `shape[k, l] · Σ[p, q]`.

    θ is B row by row. With one column this is Student's distribution; with infinite df as well, the normal.
    """

    mean: Array
    shape: Array
    scatter: Array
    df: float

    @property
    def columns(self) -> int:
        return len(self.scatter)

    @property
    def is_student(self) -> bool:
        return self.columns == 1

    @property
    def typical(self) -> Array:
        """A Σ from the bulk of its distribution."""
        return self.scatter if math.isinf(self.df) else self.scatter / self.df

    @property
    def scale(self) -> Array:
        """The scale matrix of a Student."""
        scale: Array = self.shape * self.typical[0, 0]
        return scale

    @property
    def deviations(self) -> Array:
        """Of θ, given the typical Σ."""
        return np.asarray(np.sqrt(np.outer(self.shape.diagonal(), self.typical.diagonal()).ravel()))

    def given(self, sigma: Array) -> Normals:
        """θ given each of a batch of Σ."""
        if self.columns == 1:
            return Normals(np.zeros(len(sigma)), self.mean.reshape(1, -1), self.shape[None], np.sqrt(sigma[:, 0, 0]))
        return Normals(np.zeros(len(sigma)), self.mean.reshape(1, -1), kroneckers(self.shape, sigma), np.ones(1))

    def scatter_at(self, theta: Array) -> Array:
        """The scatter of Σ's distribution given θ."""
        gap = self._whitener @ (theta.reshape(self.mean.shape) - self.mean)
        return np.asarray(self.scatter + gap.T @ gap)

    @cached_property
    def _whitener(self) -> Array:
        return np.linalg.inv(cholesky(self.shape))

    def log_density(self, theta: Array) -> Array:
        """At each column of θ."""
        (rows, columns), right = self.mean.shape, np.linalg.inv(cholesky(self.scatter))
        gaps = (np.kron(self._whitener, right) @ (theta - self.mean.reshape(-1, 1))).reshape(rows, columns, -1)
        grown, log_determinant = np.einsum("kpn,kqn->pqn", gaps, gaps), np.zeros(theta.shape[1])
        for _ in range(columns):  # of the identity plus that, by elimination
            log_determinant += np.log1p(grown[0, 0])
            grown = grown[1:, 1:] - grown[1:, :1] * (grown[:1, 1:] / (1 + grown[0, 0]))
        constant = multigammaln((self.df + rows) / 2, columns) - multigammaln(self.df / 2, columns)
        constant += columns * np.log(self._whitener.diagonal()).sum() + rows * np.log(right.diagonal()).sum()
        return np.asarray(constant - rows * columns * math.log(math.pi) / 2 - (self.df + rows) / 2 * log_determinant)

    def transposed(self) -> "MatrixT":
        """The distribution of B'. The family is symmetric in its two sides."""
        return MatrixT(self.mean.T, self.scatter, self.shape, self.df - self.columns + len(self.shape))

    def reduced(self, rows: Array) -> tuple["MatrixT", Array]:
        """The smallest distribution that these rows need, and the rows in its coordinates.

        Rows that use one contrast of B's columns, or one of its rows, get a Student.
        """
        if self.columns == 1:
            used = rows.any(axis=0)
            if used.all():
                return self, rows
            return MatrixT(self.mean[used], self.shape[used][:, used], self.scatter, self.df), rows[:, used]
        blocks = rows.reshape(len(rows), *self.mean.shape)
        right, right_inverse = _contrasts(blocks.reshape(-1, self.columns), self.scatter)
        if len(right) > 1:
            left, left_inverse = _contrasts(blocks.mT.reshape(-1, len(self.shape)), self.shape)
            if len(left) < len(right):  # the work grows with the number of columns
                return self.transposed()._on_columns(left).reduced((blocks.mT @ left_inverse).reshape(len(rows), -1))
        family, rows = self._on_columns(right), (blocks @ right_inverse).reshape(len(rows), -1)
        if family.columns == 1:
            return family.reduced(rows)
        rows = (left_inverse.T @ rows.reshape(len(rows), -1, len(right))).reshape(len(rows), -1)
        return MatrixT(left @ family.mean, left @ self.shape @ left.T, family.scatter, family.df), rows

    def _on_columns(self, contrasts: Array) -> "MatrixT":
        df = self.df - self.columns + len(contrasts)
        return MatrixT(self.mean @ contrasts.T, self.shape, contrasts @ self.scatter @ contrasts.T, df)

    def conditioned(self, region: Region) -> tuple["MatrixT", float]:
        """A Student given the region's equalities, and their log density."""
        count = region.equalities
        mean, scale, distance, log_root = condition(self.mean.T, self.scale[None], region)
        density = float((log_density(distance, self.df, count) - log_root)[0])
        widening = 1.0 if math.isinf(self.df) else (self.df + distance[0]) / (self.df + count)
        return student(mean[0], scale[0] * widening, self.df + count), density


def _contrasts(rows: Array, covariance: Array) -> tuple[Array, Array]:
    """A basis of the rows' span that does not depend on the variables' units, and its right inverse."""
    units = np.sqrt(covariance.diagonal())
    rows = rows * units
    longest = rows[np.abs(rows).sum(axis=1).argmax()]
    basis = longest[None] / math.sqrt(longest @ longest)
    if (np.abs(rows - rows @ basis.T @ basis) > 1e-13 * np.abs(rows).max(axis=1, keepdims=True)).any():
        basis = row_space(rows)
    return basis / units, (basis * units).T


def student(mean: Array, scale: Array, df: float = math.inf) -> MatrixT:
    """Student's multivariate distribution; the normal by default."""
    return MatrixT(mean[:, None], scale, np.full((1, 1), 1.0 if math.isinf(df) else df), df)


@dataclass(frozen=True)
class Shrunk(MatrixT):
    """A MatrixT likelihood times an independent normal prior on θ. Its weights are not normalised."""

    prior_mean: Array
    prior_variance: Array

    @property
    def is_student(self) -> bool:
        return False

    def given(self, sigma: Array) -> Normals:
        units = np.sqrt(self.prior_variance)
        noise = kroneckers(self.shape, sigma) / np.outer(units, units)
        total = noise + np.eye(len(units))
        inverse = np.linalg.inv(total)
        gap = (self.mean.ravel() - self.prior_mean) / units
        pull = inverse @ gap
        log_root = np.log(cholesky(total).diagonal(axis1=1, axis2=2)).sum(axis=1)
        covariance = inverse @ noise * np.outer(units, units)
        weight = -(pull @ gap + len(units) * LOG_2PI) / 2 - log_root
        return Normals(weight, self.prior_mean + pull * units, (covariance + covariance.mT) / 2, np.ones(1))

    def reduced(self, rows: Array) -> tuple[Self, Array]:
        return self, rows  # every parameter bears on the weights

    def log_density(self, theta: Array) -> Array:
        standard = (theta - self.prior_mean[:, None]) / np.sqrt(self.prior_variance)[:, None]
        return np.asarray(super().log_density(theta) + log_density((standard**2).sum(axis=0), math.inf, len(theta)))

    def transposed(self) -> "Shrunk":
        flipped = super().transposed()
        mean, variance = (own.reshape(self.mean.shape).T.ravel() for own in (self.prior_mean, self.prior_variance))
        return Shrunk(flipped.mean, flipped.shape, flipped.scatter, flipped.df, mean, variance)
