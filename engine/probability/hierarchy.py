"""A normal model whose effects have unknown variances g σ², one g for each term (Rouder et al. 2012).

Each g is inverse gamma with shape 1/2 and scale r²/2. The effects and σ² are integrated out here.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from oddsmith.engine.arrays import Array

NEGLIGIBLE = 17.0  # below its peak, in the log
_MOST_ENTRIES = 2_000_000  # of the matrices factored at once


@dataclass(frozen=True)
class Stratum:
    """Responses with one design, each of `rows` independent values, and their least-squares fit.

    `owners` has each coefficient's term. The errors' variance is (1 + `repeats` g) σ², with the g of `random`.
    """

    estimates: Array
    inverse: Array
    residual: float
    rows: int
    owners: list[int]
    repeats: int = 0
    random: int = 0

    @cached_property
    def _log_volume(self) -> float:
        return float(np.linalg.slogdet(self.inverse)[1])

    def evaluate(self, g: Array) -> tuple[Array, Array]:
        """For each column of g, the log determinant of the responses' covariance and their sum of squares in it."""
        (size, copies), count = self.estimates.shape, g.shape[1]
        noise = 1 + self.repeats * g[self.random] if self.repeats else np.ones(count)
        # The factor of the covariance, bordered by the estimates, holds them whitened.
        bordered, diagonal = np.zeros((count, size + copies, size + copies)), np.arange(size + copies)
        bordered[:, :size, :size] = noise[:, None, None] * self.inverse
        bordered[:, diagonal[:size], diagonal[:size]] += g[self.owners].T
        bordered[:, size:, :size], bordered[:, diagonal[size:], diagonal[size:]] = self.estimates.T, 1e200
        factors = np.linalg.cholesky(bordered)
        volume = 2 * np.log(factors[:, diagonal[:size], diagonal[:size]]).sum(axis=1) - self._log_volume
        squares = (factors[:, size:, :size] ** 2).sum(axis=(1, 2)) + self.residual / noise
        return copies * (volume + (self.rows - size) * np.log(noise)), squares


def log_prior(logs: Array, scales: Array | float) -> Array:
    """The density of log g."""
    ratio = np.exp(-logs) * scales**2
    return np.asarray((np.log(ratio / (2 * math.pi)) - ratio) / 2)


@dataclass(frozen=True)
class Hierarchy:
    """The marginal likelihood is the integral over log g of exp(logs) squares^(-df/2), from `evaluate`."""

    strata: Sequence[Stratum]
    scales: Array

    @cached_property
    def df(self) -> int:
        return sum(stratum.rows * stratum.estimates.shape[1] for stratum in self.strata)

    def evaluate(self, logs: Array) -> tuple[Array, Array]:
        """`logs` and `squares` for each column of log g."""
        step = max(_MOST_ENTRIES // max(sum(stratum.estimates.shape) for stratum in self.strata) ** 2, 1)
        if logs.shape[1] > step:
            parts = [self.evaluate(logs[:, start : start + step]) for start in range(0, logs.shape[1], step)]
            return np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])
        volume, squares = np.sum([stratum.evaluate(np.exp(logs)) for stratum in self.strata], axis=0)
        return log_prior(logs, self.scales[:, None]).sum(axis=0) - volume / 2, squares

    @cached_property
    def residual(self) -> float:
        """The least that the sum of squares can be."""
        return sum(stratum.residual for stratum in self.strata if not stratum.repeats)

    def outlook(self) -> tuple[Array, Array, Array]:
        """For each log g a likely value, and the ends beyond which it is negligible whatever the others are."""
        sizes, signal, noise = np.zeros((3, len(self.scales)))
        plain = next(stratum for stratum in self.strata if not stratum.repeats)
        variance = self.residual / ((plain.rows - len(plain.owners)) * plain.estimates.shape[1])
        for stratum in self.strata:
            copies, spare = stratum.estimates.shape[1], stratum.rows - len(stratum.owners)
            level = max(stratum.residual / variance / spare / copies, 1) if stratum.repeats else 1
            np.add.at(sizes, stratum.owners, copies)
            np.add.at(signal, stratum.owners, (stratum.estimates**2).sum(axis=1) / variance)
            np.add.at(noise, stratum.owners, copies * level * stratum.inverse.diagonal())
            if stratum.repeats:
                own, share = stratum.random, copies * spare / stratum.repeats
                sizes[own], signal[own], noise[own] = copies * spare, share * level, share
        squares = self.scales**2
        likely = np.log((squares + np.maximum(signal - noise, 0)) / (sizes + 1))
        highest = np.log(squares + signal.sum() + noise) + 2 + 2 * NEGLIGIBLE / (sizes + 1)
        return likely, np.log(squares / (50 + 4 * sizes)), highest

    @property
    def is_tight(self) -> bool:
        """Whether the residuals pin the variances down so well that each g hardly depends on the others."""
        return all(each.rows > 2 * (len(each.owners) + len(self.scales)) + 10 for each in self.strata)
