"""Weighted draws from inside a region: what the samplers have in common."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Protocol

import numpy as np
from scipy import special

from oddsmith.engine.arrays import Array, row_norms
from oddsmith.engine.probability.univariate import LOG_2PI

_BINS = 512
_KNOTS, _REACH = 512, 8.0  # of the table of gamma quantiles, over normal scores


class Draws(Protocol):
    """`cost` is the work for one point, in one-dimensional draws."""

    @property
    def dimensions(self) -> int: ...

    @property
    def cost(self) -> float: ...

    def draw(self, uniform: Array) -> tuple[Array, Array]:
        """From (dimensions, n) uniforms: n log weights, whose mean estimates the mass, and the watched contrasts."""


@dataclass(frozen=True)
class Warp:
    """Sends more points to where the weights are large. Each uniform's equal bins go to bins of these widths."""

    starts: Array
    widths: Array

    @classmethod
    def fitted(cls, uniform: Array, logs: Array) -> "Warp":
        """Matches each normal score's weighted mean and SD; only part of the way where few points hold the weight."""
        weights = np.exp(logs - logs.max())
        for _ in range(4):
            if weights.sum() ** 2 < min(8 * len(uniform), len(logs) / 8) * (weights @ weights):
                weights = weights**0.7
        scores, weights = special.ndtri(uniform), weights / weights.sum()
        shift = scores @ weights
        variance = (scores - shift[:, None]) ** 2 @ weights
        stretch = np.sqrt(0.9 * variance + 0.13)  # a little wide, against heavy tails
        edges = special.ndtr(shift[:, None] + stretch[:, None] * special.ndtri(np.linspace(0, 1, _BINS + 1)))
        return cls(edges[:, :-1].ravel(), np.diff(edges).ravel() + 1e-300)

    def __call__(self, uniform: Array) -> tuple[Array, Array]:
        """The moved points and their log weights."""
        place = uniform * _BINS
        bins = place.astype(np.intp)
        place -= bins
        bins += _BINS * np.arange(len(uniform))[:, None]
        widths = self.widths.take(bins)
        place *= widths
        place += self.starts.take(bins)
        return place.clip(1e-15, 1 - 1e-15, out=place), np.log(widths * _BINS).sum(axis=0)


def gamma_draws(shape: float, uniform: Array) -> tuple[Array, Array]:
    """Nearly gamma draws, and the log weights that make them exact. The true quantile is twenty times slower."""
    scores = special.ndtri(uniform)
    if shape < 5:
        place = (np.clip(scores, -_REACH, _REACH - 1e-9) + _REACH) * (_KNOTS / 2 / _REACH)
        knot = place.astype(int)
        starts, slopes = _log_quantiles(shape)
        logs = starts[knot] + (place - knot) * slopes[knot]
        draws, jacobian = np.exp(logs), np.log(slopes * (_KNOTS / 2 / _REACH))[knot]
        return draws, shape * logs - draws + jacobian + (scores * scores + LOG_2PI) / 2 - math.lgamma(shape)
    mode = shape - 1 / 3  # the cube of a normal (Marsaglia and Tsang 2000)
    root = np.maximum(1 + scores / math.sqrt(9 * mode), 1e-3)
    cube = root * root * root
    constant = (mode - 1 / 6) * math.log(mode) - mode - math.lgamma(shape) + LOG_2PI / 2
    return mode * cube, constant + scores * scores / 2 + mode * (1 - cube + np.log(cube))


@cache
def _log_quantiles(shape: float) -> tuple[Array, Array]:
    scores = np.linspace(-_REACH, _REACH, _KNOTS + 1)
    lower, upper = special.gammaincinv(shape, special.ndtr(scores)), special.gammainccinv(shape, special.ndtr(-scores))
    logs = np.log(np.where(scores < 0, lower, upper))
    return logs[:-1], np.diff(logs)


def pivots(rows: Array, urgency: Array | None = None) -> list[int]:
    """Independent rows that span all. Those with an `urgency` come first; the others, in their order."""
    norms, first = row_norms(rows), 0 if urgency is None else len(urgency)
    residual = rows / np.where(norms > 0, norms, 1)[:, None]
    chosen: list[int] = []
    for _ in range(min(rows.shape)):
        left = (residual * residual).sum(axis=1)
        most = left.max()
        if most < 1e-18:
            break
        if first and left[:first].max() > 1e-18:
            # Rows near the span so far come first, so that dependent rows take effect early; but not too near.
            own = left[:first]
            score = (np.sqrt(own) / (own + 0.02) * (own > 1e-18) * urgency).astype(np.float32)  # no ties by rounding
        else:
            first, score = 0, left > 1e-4 * most
        chosen.append(int(score.argmax()))
        direction = residual[chosen[-1]]
        residual = residual - (residual @ direction / left[chosen[-1]])[:, None] * direction
    return chosen


def coordinates(rows: Array, basis: Array) -> Array:
    """The rows as combinations of the basis, with exact zeros where only rounding is left."""
    norms = row_norms(basis)
    found = np.linalg.lstsq((basis / norms[:, None]).T, rows.T)[0].T
    found[np.abs(found) < 1e-11 * row_norms(rows)[:, None]] = 0
    return np.asarray(found / norms)


@dataclass(frozen=True)
class Step:
    """One variable's inequalities: rows `start:middle` bound it from below and `middle:end` from above."""

    start: int
    middle: int
    end: int

    def bounds(self, limits: Array) -> tuple[Array | None, Array | None]:
        """The tightest on each side, from a row of limits for each of its inequalities."""
        below = self.middle - self.start
        lower = limits[0] if below == 1 else limits[:below].max(axis=0) if below else None
        return lower, limits[below:].min(axis=0) if self.end > self.middle else None


def last_variables(rows: Array) -> Array:
    return np.asarray(rows.shape[1] - 1 - (rows[:, ::-1] != 0).argmax(axis=1)) if len(rows) else np.zeros(0, dtype=int)


def steps(rows: Array, count: int) -> tuple[Array, list[Step]]:
    """An order of the inequalities by the last variable that each involves, and the first `count` variables' steps."""
    last = last_variables(rows)
    keys = 2 * last + (rows[np.arange(len(last)), last] < 0)
    order = keys.argsort(kind="stable")
    edges = np.searchsorted(keys[order], np.arange(2 * count + 1)).tolist()
    return order, [Step(*edges[index : index + 3]) for index in range(0, 2 * count, 2)]
