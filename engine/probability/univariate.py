"""Standard normal and Student distributions in logs, right far into the tails. `df` is infinite for the normal."""

import math

import numpy as np
from scipy import special

from oddsmith.engine.arrays import Array

LOG_2PI = math.log(2 * math.pi)


def log_density(squared_distance: Array, df: float, dimensions: int = 1) -> Array:
    """The spherical density at a squared distance from its centre."""
    if math.isinf(df):
        return -(dimensions * LOG_2PI + squared_distance) / 2
    half = dimensions / 2
    constant = math.lgamma(half) - float(special.betaln(df / 2, half)) - half * math.log(df * math.pi)
    density: Array = constant - (df / 2 + half) * np.log1p(squared_distance / df)
    return density


def log_tail(x: Array, df: float) -> Array:
    """log P(X > x)."""
    if math.isinf(df):
        return special.log_ndtr(-x)
    small = special.stdtr(df, -np.abs(x))
    logs = np.where(x > 0, np.log(np.maximum(small, 1e-300)), np.log1p(-small))
    far = (x > 0) & (small < 1e-280)
    if far.any():
        logs[far] = _log_far_tail(np.minimum(x[far], 1e150), df)
    return logs


def _log_far_tail(x: Array, df: float) -> Array:
    """Mills' ratio as a hypergeometric series in -df/x², which falls a hundredfold a term out here."""
    term, series = np.ones_like(x), np.ones_like(x)
    for index in range(8):
        term = term * (index + 0.5) / (df / 2 + 1 + index) * (-df / x**2)
        series += term
    tail: Array = log_density(x * x, df) + np.log((1 / x + x / df) * series)
    return tail


def log_between(lower: Array, upper: Array, df: float) -> Array:
    """log P(lower < X < upper), from the tail in which nothing cancels. Empty intervals give -inf."""
    flipped = lower < -upper
    near, far = log_tail(np.where(flipped, -upper, lower), df), log_tail(np.where(flipped, -lower, upper), df)
    with np.errstate(divide="ignore"):
        between: Array = near + np.log(-np.expm1(np.minimum(far - near, 0)))
    return between


def quantile(probability: float, df: float) -> float:
    return float(special.ndtri(probability) if math.isinf(df) else special.stdtrit(df, probability))


def truncated_normal(lower: Array | None, upper: Array | None, uniform: Array) -> tuple[Array, Array]:
    """Standard normal draws between bounds, rising with `uniform`, and the log probability of those bounds."""
    if lower is None:
        if upper is None:
            return special.ndtri(uniform), np.zeros(1)
        draws, logs = truncated_normal(-upper, None, 1 - uniform)
        return -draws, logs
    if upper is None:
        if lower.max() < 30:
            tail = special.ndtr(-lower)
            return -special.ndtri(tail * (1 - uniform)), np.log(tail)
        logs = special.log_ndtr(-lower)
        return -special.ndtri_exp(logs + np.log1p(-uniform)), logs
    flipped = lower < -upper
    near = special.log_ndtr(np.where(flipped, upper, -lower))
    share = -np.expm1(np.minimum(special.log_ndtr(np.where(flipped, lower, -upper)) - near, 0))
    draws = special.ndtri_exp(np.minimum(near + np.log1p(-share * np.where(flipped, 1 - uniform, uniform)), -1e-300))
    with np.errstate(divide="ignore"):
        return np.where(flipped, draws, -draws), near + np.log(share)
