"""The linear model's priors and posteriors for many studies at once, whose cells all have one size."""

import math
from collections.abc import Sequence

import numpy as np

from oddsmith.engine.arrays import Array
from oddsmith.engine.hypotheses.centre import Centre
from oddsmith.engine.models.linear import CELL_SHARE, LinearModel
from oddsmith.engine.probability.batch import Mixtures, Students
from oddsmith.engine.probability.families import MatrixT, kroneckers
from oddsmith.engine.probability.region import Region

_STEP, _REACH = 1.6, 3.5  # of the rule in log σ², in its standard deviations
_MOST_NODES = 48  # more would only refine Bayes factors far past a plan's cut-off


def can_weigh(model: LinearModel, regions: Sequence[Region]) -> bool:
    """Whether the regions' contrasts are Student, or normal given one variance."""
    if model.summary.covariates:
        return False
    if model.method == "encompassing":
        return len(model.summary.outcomes) == 1
    family = MatrixT(model.fit.coefficients, model.fit.inverse, model.fit.scatter, model.df)
    return model.method == "approximate" or all(family.reduced(each.rows)[0].is_student for each in regions)


def distributions(
    model: LinearModel, centre: Centre, width: float, means: Array, scatters: Array
) -> tuple[Students, Students | Mixtures]:
    """`means` and `scatters` are those of the model's summary, with the studies as a first axis."""
    points, means, size = np.tile(centre.point, (len(means), 1)), means.reshape(len(means), -1), model.summary.counts[0]
    if model.method == "encompassing":
        return _encompassing(model, centre.span, width, points, means, scatters.sum(axis=(1, 2, 3)))
    scale = kroneckers(model.fit.inverse, scatters.sum(axis=1))
    if model.method == "fractional":  # with cells of one size, the training sample's share drops out of the prior
        df = model.df - len(model.summary.outcomes) + 1
        return Students(points, scale * width**2, 1), Students(means, scale / df, df)
    covariance = scale / model.df
    if model.unequal_variances:
        covariance = np.einsum("gh,sgpq->sgphq", model.fit.inverse, scatters / (size - 1)).reshape(scale.shape)
    prior = Students(points, covariance * (width**2 / float(model.fractions(centre)[0])), math.inf)
    return prior, Students(means, covariance, math.inf)


def _encompassing(
    model: LinearModel, span: Array, width: float, points: Array, means: Array, squares: Array
) -> tuple[Students, Mixtures]:
    size, cells, df = model.summary.counts[0], means.shape[1], model.df
    gaps = (points - means) @ span.T @ span
    distances = (gaps**2).sum(axis=1)
    restricted = squares + size * distances
    spreads = CELL_SHARE * width**2 * restricted / (model.n - 1)
    # σ² lies between what the free fit and the fit at the centre leave, and its upper tail is the longer.
    deviation = math.sqrt(2 / df)
    lower = np.log(squares / (df + cells)) - _REACH * deviation
    upper = np.log(restricted / df) + _REACH * deviation * (1 + deviation)
    nodes = min(math.ceil((upper - lower).max() / deviation / _STEP) + 1, _MOST_NODES)
    variances = np.exp(np.linspace(lower, upper, nodes))
    totals = spreads + variances / size
    logs = -(df * np.log(variances) + squares / variances + cells * np.log(totals) + distances / totals) / 2

    def normals(mean: Array, variance: Array) -> Students:
        return Students(mean, variance[:, None, None] * np.eye(cells), math.inf)

    parts = [normals(means + (1 - own)[:, None] * gaps, (1 - own) * spreads) for own in spreads / totals]
    return normals(points, spreads), Mixtures(parts, logs - np.logaddexp.reduce(logs))
