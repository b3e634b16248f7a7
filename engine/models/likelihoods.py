"""The likelihoods of an effect size given t, and of a correlation given r, each along its stretched axis."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from oddsmith.engine.arrays import Array
from oddsmith.engine.probability.panels import Feature


def log_cosh(x: Array) -> Array:
    """Right to rounding near 0 too, where a sample size multiplies it."""
    size = np.abs(x)
    return np.asarray(np.log1p(2 * np.sinh(np.minimum(size, 30) / 2) ** 2) + np.maximum(size - 30, 0))


@dataclass(frozen=True)
class TLikelihood:
    """Of delta. t is noncentral Student with `df` and the noncentrality delta √`size`."""

    t: float
    df: int
    size: float

    @property
    def peak(self) -> float:
        return self.t / math.sqrt(self.size)

    @property
    def peaks(self) -> list[Feature]:
        """Each with its standard error."""
        return [(self.peak, math.sqrt((1 + self.t**2 / (2 * self.df)) / self.size))]

    def steepness(self, place: float) -> float:
        """At least the log likelihood's slope there."""
        return math.sqrt(self.size) + self.size * abs(place - self.peak) * (
            1 if place * self.peak <= 0 else (1 + self.df) / (self.df + self.t**2)
        )

    @cached_property
    def _steps(self) -> Array:
        """A trapezoid rule in standard deviations around the inner peak. Few df give it a long tail to the left."""
        shape = self.df + 1
        step = min(0.9, 0.27 * math.sqrt(shape) if shape > 8 else 0.4)
        return np.arange(-math.ceil((6.5 + 20 / math.sqrt(shape)) / step), math.ceil(6.5 / step) + 1)[:, None] * step

    def log(self, deltas: Array) -> Array:
        """Up to a constant. The sample's SD is integrated out in logs, where the integrand peaks at `mode`."""
        shape, shifts = self.df + 1, deltas * math.sqrt(self.size)
        angle = np.arcsinh(shifts * (self.t / math.sqrt(4 * shape * (self.df + self.t**2))))
        mode = np.exp(2 * angle)
        width = (shape * (1 + mode)) ** -0.5
        steps = self._steps * width
        grown = np.expm1(steps)
        inner = np.exp(shape * (steps - grown * (1 + grown * (mode / 2)))).sum(axis=0)
        outer = shape * (angle - np.expm1(-2 * angle) / 2) - shifts**2 * (self.df / (2 * (self.df + self.t**2)))
        return np.asarray(outer + np.log(inner * width))


@dataclass(frozen=True)
class CorrelationLikelihood:
    """Of atanh(rho), from Fisher's exact density of r. `df` is n - 2, less one for each variable controlled for."""

    r: float
    df: int

    @property
    def peak(self) -> float:
        return math.atanh(self.r)

    @property
    def peaks(self) -> list[Feature]:
        return [(self.peak, 1 / math.sqrt(self.df))]

    def steepness(self, place: float) -> float:
        return math.sqrt(self.df) + (self.df + 1) * min(abs(place - self.peak), 1)

    @cached_property
    def _rule(self) -> tuple[Array, Array]:
        """Fisher's integral as ∫ cosh(v)^-(2 df + 1) / √(1 + (1 - rho r) sinh²(v) / 2) dv: nodes' sinh², weights."""
        power = 2 * self.df + 1
        step = min(0.35, 0.8 / math.sqrt(power))
        nodes = np.arange(step / 2, 6.5 / math.sqrt(power) + 15 / power, step)
        return np.sinh(nodes)[:, None] ** 2 / 2, np.exp(-power * log_cosh(nodes))

    def log(self, places: Array) -> Array:
        """Up to a constant."""
        squares, weights = self._rule
        inner = weights @ (1 + (1 - self.r * np.tanh(places)) * squares) ** -0.5
        return np.asarray(np.log(inner) - log_cosh(places) / 2 - (self.df + 0.5) * log_cosh(places - self.peak))


@dataclass(frozen=True)
class JointLikelihood:
    """Of one parameter that several studies share."""

    parts: Sequence["Likelihood"]

    @cached_property
    def peaks(self) -> list[Feature]:
        """Where the peak should be, and the outermost studies, between which it must be."""
        own = [peak for part in self.parts for peak in part.peaks]
        precision = sum(error**-2 for _, error in own)
        return [(sum(place / error**2 for place, error in own) / precision, precision**-0.5), min(own), max(own)]

    def steepness(self, place: float) -> float:
        return sum(part.steepness(place) for part in self.parts)

    def log(self, places: Array) -> Array:
        return np.asarray(np.sum([part.log(places) for part in self.parts], axis=0))


Likelihood = TLikelihood | CorrelationLikelihood | JointLikelihood
