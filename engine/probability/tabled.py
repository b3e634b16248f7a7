"""Contrasts one at a time, where each is known by a table of its quantiles."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from oddsmith.engine.arrays import Array

_SCORES = np.linspace(-5, 5, 401)
PROBABILITIES = special.ndtr(_SCORES)
_SMOOTH = 6  # steps to each side over which a density is taken


def of_draws(values: Array, weights: Array) -> Array:
    order = values.argsort()
    return np.asarray(np.interp(PROBABILITIES, weights[order].cumsum() - weights[order] / 2, values[order]))


@dataclass(frozen=True)
class Tabled:
    """`quantiles` has a row for each contrast, at the `PROBABILITIES`."""

    quantiles: Array
    mean: Array

    def quantile(self, probability: float) -> Array:
        return np.array([np.interp(special.ndtri(probability), _SCORES, own) for own in self.quantiles])

    def _scores(self, values: Array) -> Array:
        return np.array([np.interp(value, own, _SCORES) for value, own in zip(values, self.quantiles, strict=True)])

    def above(self, values: Array) -> Array:
        return np.asarray(special.ndtr(-self._scores(values)))

    def density(self, values: Array) -> Array:
        low, high = slice(None, -2 * _SMOOTH), slice(2 * _SMOOTH, None)
        heights = (PROBABILITIES[high] - PROBABILITIES[low]) / np.maximum(
            self.quantiles[:, high] - self.quantiles[:, low], 1e-300
        )
        return np.array(
            [
                np.interp(score, _SCORES[_SMOOTH:-_SMOOTH], own)
                for score, own in zip(self._scores(values), heights, strict=True)
            ]
        )
