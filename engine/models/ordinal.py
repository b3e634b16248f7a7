"""Proportional odds by Newton's method. statsmodels' own differentiates numerically, which takes 20 times as long."""

import numpy as np
from scipy.special import expit, log_expit, logit

from oddsmith.engine.arrays import Array

_MOST_STEPS = 30


def fit(design: Array, outcome: Array) -> tuple[Array, Array]:
    """The slopes and then the thresholds, with their covariance, which is NaN where there is no maximum."""
    size, count = design.shape[1], int(outcome.max())
    above, below = (np.hstack([-design, np.eye(count + 1, count, shift)[outcome]]) for shift in (0, -1))

    def ends(values: Array) -> tuple[Array, Array]:
        """Of each case's stretch on the latent scale."""
        return np.where(outcome == count, np.inf, above @ values), np.where(outcome == 0, -np.inf, below @ values)

    def log_likelihood(values: Array) -> float:
        upper, lower = ends(values)
        return float((log_expit(upper) + log_expit(-lower) + np.log(-np.expm1(lower - upper))).sum())

    values = np.append(np.zeros(size), logit(np.bincount(outcome).cumsum()[:-1] / len(outcome)))
    height = log_likelihood(values)
    for _ in range(_MOST_STEPS):
        upper, lower = ends(values)
        top, bottom, gap = expit(upper), expit(lower), -np.expm1(lower - upper)
        rise, fall = expit(-upper) / (expit(-lower) * gap), bottom / (top * gap)
        scores = above * rise[:, None] - below * fall[:, None]
        curvature = (above.T * (rise * (1 - 2 * top))) @ above - (below.T * (fall * (1 - 2 * bottom))) @ below
        covariance = np.linalg.inv(scores.T @ scores - curvature)
        if np.abs(step := covariance @ scores.sum(axis=0)).max() < 1e-9:
            return values, covariance
        while (
            not (reached := log_likelihood(values + step)) >= height - 1e-9 * abs(height)
            and 1e-9 < np.abs(step).max() < np.inf
        ):
            step /= 2
        values, height = values + step, reached
    return values, covariance * np.nan
