"""Default Bayes factors of a regression on every subset of its covariates, with Zellner and Siow's prior."""

import math

import numpy as np

from oddsmith.engine.arrays import Array
from oddsmith.engine.errors import InputError
from oddsmith.engine.models.summary import Summary
from oddsmith.engine.probability.hierarchy import NEGLIGIBLE, log_prior

MOST_COVARIATES = 16
_STEP = 0.25  # in log g


def all_subsets(summary: Summary, scale: float) -> tuple[Array, Array, Array]:
    """Each model's covariates, its log Bayes factor against the null model, which comes first, and that log's error."""
    count, n = len(summary.covariates), summary.n
    if count > MOST_COVARIATES:
        raise InputError(f"Every subset of the covariates is compared, so there can be at most {MOST_COVARIATES}.")
    included = (np.arange(1 << count)[:, None] >> np.arange(count) & 1).astype(bool)
    left, sizes = _unexplained(summary.scatters[0]), included.sum(axis=1)
    lowest = math.log(scale**2 / (50 + 4 * count))
    nodes = np.arange(lowest, math.log(scale**2 + 1 / left.min()) + 2 + NEGLIGIBLE, _STEP)[:, None]
    g, halves = n * np.exp(nodes), np.empty((2, len(left)))
    shrunk, weights = g / (1 + g), log_prior(nodes, scale) + math.log(2 * _STEP)
    for part in (slice(start, start + 1024) for start in range(0, len(left), 1024)):
        terms = weights - sizes[part] / 2 * np.log1p(g) - (n - 1) / 2 * np.log(1 / (1 + g) + shrunk * left[part])
        tops = terms.max(axis=0)
        heights = np.exp(terms - tops)
        halves[:, part] = tops + np.log([heights[::2].sum(axis=0), heights[1::2].sum(axis=0)])
    logs = np.logaddexp(*halves) - math.log(2)
    return included, np.where(sizes, logs, 0), np.where(sizes, np.abs(halves[0] - logs) + math.exp(-NEGLIGIBLE), 0)


def _unexplained(scatter: Array) -> Array:
    """1 - R² of each subset. Each covariate in turn is left out of every model so far, and swept out of a copy."""
    units = np.sqrt(scatter.diagonal())
    rest = (scatter / np.outer(units, units))[None]
    while rest.shape[1] > 1:
        swept = rest[:, 1:, 1:] - rest[:, 1:, :1] * rest[:, :1, 1:] / rest[:, :1, :1]
        rest = np.concatenate([rest[:, 1:, 1:], swept])
    return np.asarray(rest[:, 0, 0])
