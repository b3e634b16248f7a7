"""Logistic, ordinal and Poisson regression: fitted by maximum likelihood, then taken as estimates with a covariance."""

import warnings
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.linalg import eigh

from oddsmith.engine.arrays import Array
from oddsmith.engine.errors import InputError, listed
from oddsmith.engine.models import ordinal, regression
from oddsmith.engine.models.summary import Summary

Family = Literal["logistic", "ordinal", "poisson"]

_HOPELESS = 25.0  # a standard error, on the log scale, of a cell or of a covariate's SD


@dataclass(frozen=True)
class Fitted:
    """Each cell's log odds or log rate at the covariates' means, then the slopes. `meaning` is of the outcome."""

    values: list[float]
    covariance: list[list[float]]
    dispersion: float | None
    meaning: str


def fit(family: Family, summary: Summary, cells: Array, covariates: Array, outcome: Array, meaning: str) -> Fitted:
    """From the complete rows that `summary` is of. An ordinal outcome counts its levels from 0."""
    _check_extremes(family, summary, cells, outcome)
    count, groups = len(summary.covariates), len(summary.counts)
    if count:
        regression.check_varying(
            summary, summary.scatters.sum(axis=0)[:count, :count], " within the groups" * (groups > 1)
        )
    if summary.n < groups + count + 2:
        raise InputError(f"Too few rows: this model needs at least {groups + count + 2}, and there are {summary.n}.")
    units = summary.deviations[:count]
    design = np.hstack([np.eye(groups)[cells], (covariates - summary.grand_means[:count]) / units])
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")  # statsmodels only warns of separation, which is checked below
        try:
            values, covariance, dispersion = (
                _ordinal(design, outcome, groups) if family == "ordinal" else _glm(family, design, outcome)
            )
        except (np.linalg.LinAlgError, ValueError):
            values, covariance = np.linalg.lstsq(design, outcome)[0], np.full((groups + count,) * 2, np.nan)
        errors = np.sqrt(covariance.diagonal())
    if not (errors < _HOPELESS).all():
        raise _failure(summary, np.abs(values[groups:]))
    scales = np.concatenate([np.ones(groups), units])
    return Fitted(
        (values / scales).tolist(),
        ((covariance + covariance.T) / 2 / np.outer(scales, scales)).tolist(),
        dispersion,
        meaning,
    )


def _check_extremes(family: Family, summary: Summary, cells: Array, outcome: Array) -> None:
    name, ends = summary.outcomes[0], [0] if family == "poisson" else [0, outcome.max()]
    for end in ends:
        if (stuck := np.bincount(cells, outcome != end) == 0).any():
            raise InputError(
                f"“{name}” has the same extreme value throughout {summary.describe(int(stuck.argmax()))}, so its "
                "estimate would be infinite: that is perfect separation. "
                "Merge or leave out that group, or compare proportions."
            )


def _failure(summary: Summary, slopes: Array) -> InputError:
    names = [name for name, slope in zip(summary.covariates, slopes, strict=True) if not slope < 0.3 * slopes.max()]
    culprits = listed([f"“{name}”" for name in names or [factor.name for factor in summary.factors]])
    return InputError(
        f"The model of “{summary.outcomes[0]}” does not converge: {culprits} separate{'' if names[1:] else 's'} "
        "its values perfectly, or nearly so, and no finite slope fits. Leave that predictor out."
    )


def _glm(family: Family, design: Array, outcome: Array) -> tuple[Array, Array, float | None]:
    """In each direction, counts get the largest of the Poisson, quasi-Poisson and sandwich variances."""
    from statsmodels.genmod import families  # slow to import, and few analyses need it
    from statsmodels.genmod.generalized_linear_model import GLM

    found = GLM(outcome, design, families.Poisson() if family == "poisson" else families.Binomial()).fit(tol=1e-10)
    covariance = found.cov_params() if found.converged else np.full((design.shape[1],) * 2, np.nan)
    if family != "poisson" or not found.converged:
        return found.params, covariance, None
    scores, dispersion = design * (outcome - found.mu)[:, None], float(found.pearson_chi2 / found.df_resid)
    sandwich = covariance @ (scores.T @ scores) @ covariance * (len(outcome) / found.df_resid)
    ratios, directions = eigh(sandwich, covariance)
    root = covariance @ directions
    return found.params, root * np.maximum(ratios, max(dispersion, 1)) @ root.T, dispersion


def _ordinal(design: Array, outcome: Array, groups: int) -> tuple[Array, Array, None]:
    """A cell's parameter is its log odds of lying above a threshold, averaged over the thresholds."""
    values, covariance = ordinal.fit(design[:, 1:], outcome.astype(int))
    size = design.shape[1] - 1
    mapping = np.eye(size + 1, len(values), -1) * (np.arange(len(values)) < size)
    mapping[:groups, size:] = -1 / (len(values) - size)
    return mapping @ values, mapping @ covariance @ mapping.T, None
