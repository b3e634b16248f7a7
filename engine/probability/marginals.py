"""Contrasts one at a time: Students where that is exact, else mixtures of normals."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from oddsmith.engine.arrays import Array, log_sum
from oddsmith.engine.probability import univariate
from oddsmith.engine.probability.families import MatrixT, Normals
from oddsmith.engine.probability.focus import focus
from oddsmith.engine.probability.masses import Mass, Partition
from oddsmith.engine.probability.mixing import quadrature, wishart_mixture
from oddsmith.engine.probability.points import uniforms
from oddsmith.engine.probability.region import Region


@dataclass(frozen=True)
class Students:
    mean: Array
    scale: Array
    df: float

    def quantile(self, probability: float) -> Array:
        return self.mean + self.scale * univariate.quantile(probability, self.df)

    def log_above(self, values: Array) -> Array:
        return univariate.log_tail((values - self.mean) / self.scale, self.df)

    def partition(self, value: Array) -> Partition:
        """Above and below a value, for a single contrast."""
        above, below = univariate.log_tail((value - self.mean) / self.scale * [1, -1], self.df).tolist()
        return Partition(Mass(above), Mass(below))

    def above(self, values: Array) -> Array:
        return np.exp(self.log_above(values))

    def log_density(self, values: Array) -> Array:
        return np.asarray(
            univariate.log_density(((values - self.mean) / self.scale) ** 2, self.df) - np.log(self.scale)
        )

    def density(self, values: Array) -> Array:
        return np.exp(self.log_density(values))


@dataclass(frozen=True)
class NormalMixtures:
    """`means` and `deviations` have a row for each weight."""

    weights: Array
    means: Array
    deviations: Array

    @property
    def mean(self) -> Array:
        return np.asarray((self.weights[:, None] * self.means).sum(axis=0))

    def above(self, values: Array) -> Array:
        return np.asarray(self.weights @ special.ndtr((self.means - values) / self.deviations))

    def density(self, values: Array) -> Array:
        heights = np.exp(-(((values - self.means) / self.deviations) ** 2) / 2) / self.deviations
        return np.asarray(self.weights @ heights / math.sqrt(2 * math.pi))

    def quantile(self, probability: float) -> Array:
        """Newton's method from the middle, where the distribution's shape keeps it from overshooting."""
        values = self.mean
        for _ in range(100):
            miss = self.above(values) - (1 - probability)
            values = values + miss / self.density(values)
            if np.abs(miss).max(initial=0) < 1e-5 * min(probability, 1 - probability):
                break
        return values


def students(family: MatrixT, rows: Array) -> Students | None:
    """None unless each row is a Student: one contrast of B's rows times one contrast of its columns."""
    if family.is_student:
        return Students(rows @ family.mean[:, 0], np.sqrt((rows @ family.scale * rows).sum(axis=1)), family.df)
    if type(family) is not MatrixT:
        return None
    blocks = rows.reshape(len(rows), *family.mean.shape)
    product = blocks.mT @ family.shape @ blocks @ family.scatter
    trace = np.trace(product, axis1=1, axis2=2)
    if ((product * product.mT).sum(axis=(1, 2)) < (1 - 1e-9) * trace**2).any():  # more than one eigenvalue
        return None
    df = family.df - family.columns + 1
    return Students(rows @ family.mean.ravel(), np.sqrt(trace / df), df)


def components(family: MatrixT, seed: int) -> Normals:
    """The family as a finite mixture of normals, with weights that sum to 1."""
    centre = focus(family, Region.everything(family.mean.size)).sigma
    if family.columns == 1:
        normals, _ = quadrature(family, centre, 2, lambda at: at.log_weight)
    else:
        dimensions = family.columns * (family.columns + 1) // 2
        normals = wishart_mixture(family, centre, uniforms(dimensions, 0, 256 if family.mean.size <= 40 else 32, seed))
    return normals.weighted(np.array(-log_sum(normals.log_weight)))


def mixtures(normals: Normals, rows: Array) -> NormalMixtures:
    deviations = normals.spread[:, None] * np.sqrt((rows @ normals.covariance * rows).sum(axis=2))
    return NormalMixtures(np.exp(normals.log_weight), normals.mean @ rows.T, deviations)
