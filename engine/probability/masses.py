"""Masses with their errors, and the rule for when an estimate is good enough."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from oddsmith.engine.arrays import log_sum

LARGEST_ERROR = 1e-3  # of a Bayes factor
TARGET = 0.499 * LARGEST_ERROR  # of a mass: four of them make a Bayes factor between two hypotheses
LONE_TARGET = 0.7 * LARGEST_ERROR  # of a mass, where a lone hypothesis is only ever set against its complement
BUDGET = 1.5e8  # one-dimensional draws for one mass: counted, not timed, so that the digits repeat


@dataclass(frozen=True)
class Mass:
    """The log of a probability or density, and that log's standard error."""

    log: float
    error: float = 0.0

    def __mul__(self, other: "Mass") -> "Mass":
        return Mass(self.log + other.log, math.hypot(self.error, other.error))

    def __truediv__(self, other: "Mass") -> "Mass":
        return Mass(self.log - other.log, math.hypot(self.error, other.error))

    def rest(self) -> "Mass":
        """One minus this probability. The error grows by what the subtraction cancels."""
        rest = -math.expm1(self.log)
        log = math.log1p(-math.exp(self.log)) if rest > 0.5 else math.log(rest)
        return Mass(log, self.error * math.exp(self.log) / rest)


@dataclass(frozen=True)
class Partition:
    """The probability of an event and of its negation, each with a small relative error."""

    inside: Mass
    outside: Mass

    def swapped(self) -> "Partition":
        return Partition(self.outside, self.inside)

    @property
    def odds(self) -> Mass:
        """The two errors add in full, since one side is derived from the other."""
        return Mass(self.inside.log - self.outside.log, self.inside.error + self.outside.error)


class Estimator(Protocol):
    """An estimate of a mass that more work can improve."""

    @property
    def mass(self) -> Mass: ...

    @property
    def work(self) -> float: ...

    def refine(self) -> bool:
        """Do about as much work again. False where that would not help."""


@dataclass(frozen=True)
class Known:
    """A mass from a formula or from quadrature."""

    mass: Mass
    work: float = 0.0

    def refine(self) -> bool:
        return False


@dataclass(frozen=True)
class Scaled:
    """An estimate times a known factor."""

    estimator: Estimator
    factor: Mass

    @property
    def mass(self) -> Mass:
        return self.estimator.mass * self.factor

    @property
    def work(self) -> float:
        return self.estimator.work

    def refine(self) -> bool:
        return self.estimator.mass.error > self.factor.error / 2 and self.estimator.refine()


@dataclass(frozen=True)
class Total:
    """The sum of independent estimates."""

    parts: list[Estimator]

    def _shares(self) -> tuple[float, list[float]]:
        """The log of the sum, and each part's error as a share of it."""
        masses = [part.mass for part in self.parts]
        log = log_sum(np.array([mass.log for mass in masses]))
        return log, [math.exp(mass.log - log) * mass.error for mass in masses]

    @property
    def mass(self) -> Mass:
        log, errors = self._shares()
        return Mass(log, math.hypot(*errors))

    @property
    def work(self) -> float:
        return sum(part.work for part in self.parts)

    def refine(self) -> bool:
        return self.parts[int(np.argmax(self._shares()[1]))].refine()


def least_error(earlier: float, share: float) -> float:
    """Given the error from this share of the points. A steeper fall is luck, and must not stop the run."""
    return float(earlier * share**1.3)


def settle(estimator: Estimator, target: float) -> Mass:
    """Refine until the error meets the target or the budget ends. The error tells which it was."""
    while estimator.mass.error > target and estimator.work < BUDGET and estimator.refine():
        pass
    return estimator.mass
