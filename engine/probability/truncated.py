"""Draws of independent log gammas within inequalities, each from its own distribution between the bounds it is left.

Where the shapes are small, as in a prior, that is far more even than a Student that is fitted to them.
"""

import numpy as np
from scipy import special

from oddsmith.engine.arrays import Array
from oddsmith.engine.probability.draws import gamma_draws, steps
from oddsmith.engine.probability.products import LogGammas
from oddsmith.engine.probability.region import Region


class TruncatedDraws:
    def __init__(self, family: LogGammas, region: Region, watched: Array) -> None:
        order = _order(region.rows * np.sqrt(family.moments[1]))
        offsets = np.log(family.rates)  # from here on, every rate is 1
        self._shapes, self._watched, self._origin = family.shapes[order], watched[:, order], watched @ offsets
        taken, self._steps = steps(region.rows[:, order], len(order))
        self._rows, self._values = region.rows[taken][:, order], (region.values + region.rows @ offsets)[taken]
        self.dimensions = len(order)
        self.cost = len(order) + 10.0 * sum(step.end > step.start for step in self._steps)

    def draw(self, uniform: Array) -> tuple[Array, Array]:
        weights, logs = np.zeros(uniform.shape[1]), np.zeros(uniform.shape)
        for index, (step, shape) in enumerate(zip(self._steps, self._shapes.tolist(), strict=True)):
            if step.end > step.start:
                own = self._rows[step.start : step.end, : index + 1]
                limits = (self._values[step.start : step.end, None] - own[:, :index] @ logs[:index]) / own[:, index:]
                draws, shares = _between(shape, *step.bounds(limits), uniform[index])
            else:
                draws, shares = gamma_draws(shape, uniform[index])
            weights, logs[index] = weights + shares, np.log(np.maximum(draws, 1e-300))
        return weights, self._watched @ logs - self._origin[:, None]


def _between(shape: float, lower: Array | None, upper: Array | None, uniform: Array) -> tuple[Array, Array]:
    """Gammas whose logs lie between the bounds, and the log probability of that."""
    low, high = (
        np.full(len(uniform), open_end) if bound is None else np.exp(np.minimum(bound, 700))
        for bound, open_end in ((lower, 0.0), (upper, np.inf))
    )
    draws, widths, is_far = np.empty(len(uniform)), np.empty(len(uniform)), low > shape + 4 * np.sqrt(shape)
    # Far above the mean, only the upper tail keeps its digits.
    for own, tail, quantile in (
        (~is_far, special.gammainc, special.gammaincinv),
        (is_far, special.gammaincc, special.gammainccinv),
    ):
        start, end = tail(shape, low[own]), tail(shape, np.maximum(high, low)[own])
        places = (start + (end - start) * uniform[own]).clip(1e-300, 1 - 1e-16)
        draws[own], widths[own] = quantile(shape, places), np.abs(end - start)
    with np.errstate(divide="ignore"):
        return draws, np.log(widths)


def _order(rows: Array) -> list[int]:
    """An inequality bounds its last variable, so those that decide the most come last."""
    shares, last = rows**2 / (rows**2).sum(axis=1, keepdims=True), list[int]()
    while len(shares):
        last.insert(0, int(shares.sum(axis=0).argmax()))
        shares = shares[shares[:, last[0]] == 0]
    return [index for index in range(rows.shape[1]) if index not in last] + last
