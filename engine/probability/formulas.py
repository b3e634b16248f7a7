"""The route for regions whose probability has a closed form."""

import math

import numpy as np

from oddsmith.engine.arrays import Array
from oddsmith.engine.probability.families import MatrixT, Normals
from oddsmith.engine.probability.posets import Orders
from oddsmith.engine.probability.region import Region
from oddsmith.engine.probability.univariate import log_between, log_tail


def is_interval(region: Region) -> bool:
    """Whether the inequalities bound at most one contrast."""
    if len(region) <= 1:
        return True
    first = region.rows[0]
    return bool(
        np.abs(region.rows - np.outer(region.rows @ first / (first @ first), first)).max()
        < 1e-13 * np.abs(region.rows).max()
    ) and bool(((region.rows != 0) == (first != 0)).all())


def log_interval(normals: Normals, region: Region, df: float) -> Array:
    """The weighted log probability of bounds on at most one contrast, for each member of the batch."""
    if not len(region):
        return normals.log_weight
    first = region.rows[0]
    contrast = normals.onto(first[None])
    mean, deviation = contrast.mean[:, 0], contrast.deviation[:, 0]
    if len(region) == 1:
        return normals.log_weight + log_tail((region.values[0] - mean) / deviation, df)
    factors = region.rows @ first / (first @ first)
    bounds = region.values / factors
    lower, upper = bounds[factors > 0].max(), bounds[factors < 0].min(initial=np.inf)
    between: Array = log_between((lower - mean) / deviation, (upper - mean) / deviation, df)
    return normals.log_weight + between


def is_centred(family: MatrixT, region: Region) -> bool:
    """Whether every bound passes through the mean. The probability then depends on neither df nor overall scale."""
    mean, sizes = family.mean.ravel(), np.abs(region.rows)
    noise = sizes @ (1e-14 * np.abs(mean) + 1e-10 * np.sqrt(family.scale.diagonal()))
    return bool((np.abs(region.values - region.rows @ mean) <= noise).all())


def log_orthant(scale: Array, rows: Array) -> float | None:
    """The log probability of two or three centred inequalities (Sheppard's formula)."""
    if len(rows) > 3:
        return None
    covariance = (rows @ scale @ rows.T).tolist()
    pairs = [(0, 1), (0, 2), (1, 2)][: 2 * len(rows) - 3]
    correlations = [covariance[a][b] / math.sqrt(covariance[a][a] * covariance[b][b]) for a, b in pairs]
    arcs = sum(math.asin(max(-1.0, min(1.0, correlation))) for correlation in correlations)
    probability = 0.5 ** len(rows) + arcs / (2 ** (len(rows) - 1) * math.pi)
    return math.log(probability) if probability > 1e-3 else None  # for thinner cones the sum cancels


def log_exchangeable(scale: Array, orders: Orders) -> float | None:
    """The log probability of a full, centred ordering of independent variables, if their variances are equal."""
    variances = scale.diagonal()[orders.variables]
    if orders.constants or not orders.is_chain or np.ptp(variances) > 1e-12 * variances[0]:
        return None
    return -math.lgamma(orders.size + 1)
