"""The route for one contrast of the logs of gammas: its moment generating function, inverted through the saddle."""

import math

import numpy as np
from scipy import special
from scipy.optimize import brentq

from oddsmith.engine.arrays import Array
from oddsmith.engine.probability.masses import Mass

_MOST_NODES = 20_000


def contrast_mass(shapes: Array, weights: Array, value: float, is_density: bool) -> Mass | None:
    """The density of `weights @ log(gammas)` at the value, or its probability above it. None where that is too hard."""
    if weights.min() >= 0 or weights.max() <= 0:
        return None
    poles, pole = -shapes / weights, 0 if is_density else 1
    lowest, highest = poles[weights > 0].max() if is_density else 0.0, poles[weights < 0].min()

    def slope(s: float) -> float:
        return float(weights @ special.digamma(shapes + weights * s) - value - (pole and 1 / s))

    margin = 1e-12 * (highest - lowest)
    if not slope(lowest + margin) < 0 < slope(highest - margin):
        return None
    saddle = brentq(slope, lowest + margin, highest - margin)
    width = float(weights**2 @ special.polygamma(1, shapes + weights * saddle) + (pole and saddle**-2)) ** -0.5
    step = min(width / 2, (saddle - lowest) / 6, (highest - saddle) / 6)
    if (count := (9 * width + 20 / np.abs(weights).sum()) / step) > _MOST_NODES:
        return None
    s = saddle + 1j * step * np.arange(math.ceil(count))
    logs = special.loggamma(shapes[:, None] + weights[:, None] * s).sum(axis=0) - s * value - (pole and np.log(s))
    heights = np.exp(logs - logs[0]).real
    heights[0] /= 2
    error = abs(heights[::2].sum() - heights[1::2].sum()) + abs(heights[-1]) * count
    log = logs[0].real - special.gammaln(shapes).sum() + math.log(heights.sum() * step / math.pi)
    return Mass(float(log), float(error / heights.sum()) + 1e-15 * abs(logs[0]))
