"""Priors on one parameter. With arrays for their settings they are many priors at once, one in each row."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from scipy import special

from oddsmith.engine.arrays import Array
from oddsmith.engine.models.likelihoods import log_cosh
from oddsmith.engine.probability import univariate
from oddsmith.engine.probability.panels import Feature


def _column(values: float | Array) -> Array:
    return np.asarray(values, dtype=float).reshape(-1, 1)


def _log_cells(ends: Array, df: float) -> Array:
    """Between each row's standard Student values. Two tails would cancel in a very narrow cell."""
    lower, upper = ends[:, :-1], ends[:, 1:]
    logs = univariate.log_between(lower, upper, df)
    narrow = (upper - lower) * (1 + np.abs(lower)) < 1e-5
    if narrow.any():
        lower, upper = lower[narrow], upper[narrow]
        logs[narrow] = univariate.log_density((lower + upper) ** 2 / 4, df) + np.log(upper - lower)
    return logs


@dataclass(frozen=True)
class EffectPrior:
    """Student's t on the effect size: Cauchy with `df` 1, and normal with infinite `df`."""

    location: float | Array
    scale: float | Array
    df: float
    parameter: ClassVar[str] = "delta"
    limit: ClassVar[float] = math.inf

    @classmethod
    def sure_of(cls, probability: float, within: float, location: float, df: float) -> Self:
        """The prior that puts this probability within this distance of its location."""
        return cls(location, within / univariate.quantile((1 + probability) / 2, df), df)

    def widened(self, factor: float | Array) -> Self:
        return replace(self, scale=self.scale * factor)

    @property
    def features(self) -> list[Feature]:
        narrowest = float(_column(self.scale).min()) * min(math.sqrt(self.df), 2)
        return [(place, narrowest) for place in set(_column(self.location).ravel().tolist())]

    def steepness(self, place: float) -> float:
        """At least the log density's slope there, for each of the priors."""
        gaps = np.abs(place - _column(self.location))
        return float((gaps * (1 + 1 / self.df) / (_column(self.scale) ** 2 + gaps**2 / self.df)).max())

    def stretched(self, values: Array) -> Array:
        return values

    def natural(self, places: Array) -> Array:
        return places

    def log_stretch(self, values: Array) -> Array | float:
        return 0.0

    def log_density(self, places: Array) -> Array:
        scale = _column(self.scale)
        return np.asarray(
            univariate.log_density(((places - _column(self.location)) / scale) ** 2, self.df) - np.log(scale)
        )

    def log_cells(self, ends: Sequence[float]) -> Array:
        return _log_cells((np.array(ends) - _column(self.location)) / _column(self.scale), self.df)


@dataclass(frozen=True)
class CorrelationPrior:
    """Beta(1/`scale`, 1/`scale`) between -1 and 1, which is flat for a scale of 1. Its axis is atanh(rho)."""

    scale: float | Array
    parameter: ClassVar[str] = "rho"
    limit: ClassVar[float] = 1.0

    def widened(self, factor: float | Array) -> Self:
        return replace(self, scale=self.scale * factor)

    @property
    def features(self) -> list[Feature]:
        return [(0.0, min(math.sqrt(_column(self.scale).min()), 1))]

    def steepness(self, place: float) -> float:
        return 2 * min(abs(place), 1) / float(_column(self.scale).min())

    def stretched(self, values: Array) -> Array:
        with np.errstate(divide="ignore"):
            return np.asarray(np.arctanh(np.clip(values, -1, 1)))

    def natural(self, places: Array) -> Array:
        return np.asarray(np.tanh(places))

    def log_stretch(self, values: Array) -> Array | float:
        return np.asarray(-np.log1p(-values) - np.log1p(values))

    def log_density(self, places: Array) -> Array:
        shape = 1 / _column(self.scale)
        return np.asarray(-2 * shape * log_cosh(places) - special.betaln(shape, 0.5))

    def log_cells(self, ends: Sequence[float]) -> Array:
        """√df sinh(atanh(rho)) is Student's t, with df twice the Beta's shape."""
        spread = np.sinh(self.stretched(np.array([ends])))
        return np.vstack([_log_cells(math.sqrt(df) * spread, df) for df in 2 / _column(self.scale).ravel()])


Prior = EffectPrior | CorrelationPrior
