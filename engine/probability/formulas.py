"""The route for regions whose probability has a closed form, or nearly so."""

import math

import numpy as np

from oddsmith.engine.arrays import Array
from oddsmith.engine.probability.families import MatrixT, Normals
from oddsmith.engine.probability.masses import Mass
from oddsmith.engine.probability.posets import Orders
from oddsmith.engine.probability.region import Region
from oddsmith.engine.probability.univariate import log_between, log_tail

# A tanh-sinh rule on (0, 1), and in the first row of weights the same rule at twice the step.
_STEPS = np.arange(-48, 49) / 16
_NODES = 1 / (1 + np.exp(-math.pi * np.sinh(_STEPS)))
_WEIGHTS = (
    np.array([2.0 * (np.arange(97) % 2 == 0), np.ones(97)]) * math.pi / 16 * np.cosh(_STEPS) * _NODES * _NODES[::-1]
)


def is_interval(region: Region) -> bool:
    """Whether the inequalities bound at most one contrast."""
    if len(region) <= 1:
        return True
    first = region.rows[0]
    if ((region.rows != 0) != (first != 0)).any():
        return False
    return bool(np.allclose(region.rows, np.outer(region.rows @ first / (first @ first), first), rtol=1e-12, atol=0))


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
    noise = sizes @ (1e-14 * np.abs(mean) + 1e-10 * family.deviations)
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


def wedge(family: MatrixT, region: Region) -> Mass | None:
    """The probability of two inequalities under a Student, or None where a fixed rule does not resolve it.

    By Plackett's identity it is the probability at correlation -1 plus an integral over the correlation from there,
    so all terms are positive.
    """
    (first, cross), (_, second) = (region.rows @ family.scale @ region.rows.T).tolist()
    h, k = (region.values - region.rows @ family.mean[:, 0]) / np.sqrt([first, second])
    reach = math.acos(max(-1.0, min(1.0, -cross / math.sqrt(first * second))))
    if not 1e-3 < reach < math.pi - 1e-3:
        return None
    angle = reach * _NODES
    squared = ((h + k * np.cos(angle)) / np.sin(angle)) ** 2 + k * k
    logs = -squared / 2 if math.isinf(family.df) else -family.df / 2 * np.log1p(squared / family.df)
    top = float(logs.max())
    coarse, fine = np.log(np.maximum(_WEIGHTS @ np.exp(logs - top), 1e-300) * reach / (2 * math.pi)) + top
    if h < -k:
        between = log_between(np.array([h]), np.array([-k]), family.df)[0]
        coarse, fine = np.logaddexp(between, (coarse, fine))
    return Mass(float(fine), max(float(abs(fine - coarse)), 1e-12)) if abs(fine - coarse) < 1e-5 else None
